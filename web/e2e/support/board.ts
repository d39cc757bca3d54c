import type { Install } from './install';

const PROJECTS = [
  { name: 'Shop', color: '#3b82f6', accent: 'prominent' },
  { name: 'Handbook', color: '#ef7d23', accent: 'subtle' },
  { name: 'Thesis', color: '#8b5cf6', accent: 'subtle' },
];

/** Each is a project, a status, a title and, if it has not been started, a prompt. */
const CARDS = [
  ['thesis', 'backlog', 'Check the citations', 'Compare each quotation with its source.'],
  ['shop', 'backlog', 'Plan the spring sale', 'Suggest three offers from last year’s orders.'],
  ['handbook', 'todo', 'Rewrite the travel policy', 'Make it fit on one page.'],
  ['thesis', 'todo', 'Plot the survey results'],
  ['handbook', 'needs-review', 'Draft a first-week guide'],
  ['thesis', 'done', 'Summarize chapter two'],
  ['shop', 'done', 'Round discounted totals'],
  ['handbook', 'cancelled', 'Translate the glossary'],
  ['shop', 'needs-review', 'Speed up the checkout page'],
];

/** Three projects with colours, and cards in every column. */
export async function fillBoard(install: Install) {
  for (const { name, ...look } of PROJECTS) {
    const { id } = await install.project({ name });
    await install.api('PATCH', `/projects/${id}`, look);
  }
  for (const [projectId, status, title, prompt] of CARDS) {
    const { id } = await install.api('POST', '/chats', { projectId, status, title, prompt });
    if (!prompt) await install.api('POST', `/chats/${id}/messages`, { text: `${title}, please.` });
  }
}
