// Opens each page in turn, and prints when it changed for the last time.

import { createRequire } from 'node:module';
import { json } from 'node:stream/consumers';

const { web, browser: executablePath, visits } = await json(process.stdin);
const { chromium } = createRequire(web)('playwright-core');

const QUIET_MS = 700;

/** Runs in the page, whose clock starts at navigation. An event stream counts until its headers come. */
function watch(visits) {
  const { token } = visits.find(({ url }) => url.startsWith(`${location.origin}/`));
  localStorage.setItem('workstead.token', JSON.stringify(token));
  const state = (window.watched = { at: 0, asking: 0, refused: [] });
  const note = () => (state.at = performance.now());
  new MutationObserver(() => requestAnimationFrame(note)).observe(document, { childList: true, subtree: true });
  const { fetch } = window;
  window.fetch = async (...request) => {
    state.asking += 1;
    try {
      const answer = await fetch(...request);
      if (!answer.ok) state.refused.push(answer.url);
      return answer;
    } finally {
      state.asking -= 1;
      note();
    }
  };
}

/** A page that cannot be shown has no navigation, and so never counts. */
function settled(quiet) {
  const { at, asking } = window.watched;
  return !asking && document.querySelector('nav') && performance.now() - at > quiet && window.watched;
}

const browser = await chromium.launch({ executablePath });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.addInitScript(watch, visits);
  for (const { url } of visits) {
    await page.goto('about:blank');
    await page.goto(url, { waitUntil: 'commit' });
    const { at, refused } = await (await page.waitForFunction(settled, QUIET_MS, { polling: 100 })).jsonValue();
    if (refused.length > 0) throw new Error(`${url} was refused ${refused.join(', ')}`);
    console.log(JSON.stringify({ ms: at }));
  }
} finally {
  await browser.close();
}
