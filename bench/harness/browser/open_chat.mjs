// Opens each chat in turn, and prints when its last message showed.

import { createRequire } from 'node:module';
import { json } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';

const { web, browser: executablePath, token, urls, lastWords } = await json(process.stdin);
const { chromium } = createRequire(web)('playwright-core');

/** Runs in the page, whose clock starts at navigation. Notes the first frame that shows the words. */
function watch({ token, lastWords }) {
  localStorage.setItem('workstead.token', JSON.stringify(token));
  const shows = (article) => {
    if (!article.textContent.includes(lastWords)) return false;
    const { top, bottom } = article.getBoundingClientRect();
    const isDrawn = article.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    return isDrawn && top >= 0 && bottom > top && bottom <= innerHeight;
  };
  const look = () => {
    if ([...document.querySelectorAll('article')].some(shows)) window.shownAt = performance.now();
    else requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
}

const browser = await chromium.launch({ executablePath });
try {
  for (const url of urls) {
    // A context of its own has an empty cache. Ten messages fill a window of this size.
    const context = await browser.newContext({ viewport: { width: 1280, height: 800 } });
    const page = await context.newPage();
    const scripts = [];
    page.on('response', (response) => {
      if (response.request().resourceType() === 'script') scripts.push(response);
    });
    await page.addInitScript(watch, { token, lastWords });
    await page.goto(url, { waitUntil: 'commit' });
    const ms = await (await page.waitForFunction(() => window.shownAt)).jsonValue();
    const bodies = await Promise.all(scripts.map((script) => script.body()));
    const scriptBytes = bodies.reduce((sum, body) => sum + gzipSync(body).length, 0);
    console.log(JSON.stringify({ ms, scriptBytes }));
    await context.close();
  }
} finally {
  await browser.close();
}
