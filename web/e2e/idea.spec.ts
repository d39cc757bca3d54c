import { publish, visit } from './support/publishing';
import { call, say } from './support/model';
import { expect, test } from './support/test';

test.use({ settings: { WORKSTEAD_PUBLISH__ENABLED: 'true' } });

const PLAN = '- [ ] A page that counts bees, in dist/';
const PAGE = `<!doctype html><title>Bees</title><button>0 bees</button>
<script type="module" src="/count.js"></script>`;
const SCRIPT = `let bees = 0;
document.querySelector('button').onclick = ({ target }) => (target.textContent = ++bees + ' bees');`;

test('an idea goes through the Planner and the Coder to a published page', async ({
  app,
  page,
  model,
  install,
  browser,
}) => {
  await install.project({ name: 'Hive' });
  await app.pick('Project: No project', /^Hive/);
  await app.pick('Agent: Blank slate', /^Planner/);
  await expect(app.button('Agent: Planner')).toBeVisible();
  model.play([call('write', { path: 'PLAN.md', content: PLAN })], [say('Planned.')]);
  await app.send('I want a page that counts bees');
  await app.answered('Planned.');

  model.play(
    [call('read', { path: 'PLAN.md' })],
    [call('write', { path: 'dist/index.html', content: PAGE })],
    [call('write', { path: 'dist/count.js', content: SCRIPT })],
    [say('Built.')],
  );
  await app.button('Implement the plan with Coder').click();
  await app.answered('Built.');
  expect(model.sent('system').join()).toContain('Coder');
  expect(model.sent('tool')[0]).toContain(PLAN);

  await page.getByRole('main').getByRole('link', { name: 'Hive', exact: true }).click();
  await app.tab('Publish').click();
  await app.button('Publish the site').click();
  await expect(app.field('What will be published')).toContainText('PLAN.md');
  await app.button('Use dist').click();
  await expect(app.field('What will be published').getByRole('listitem')).toHaveText([
    /^count\.js/,
    /^index\.html/,
  ]);

  const visitor = await visit(browser, await publish(app));
  await visitor.getByRole('button', { name: '0 bees' }).click();
  await expect(visitor.getByRole('button')).toHaveText('1 bees');
});
