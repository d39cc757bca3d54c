import type { Locator } from '@playwright/test';

export async function centre(element: Locator) {
  const box = await element.boundingBox();
  if (!box) throw new Error('It is not on screen.');
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}
