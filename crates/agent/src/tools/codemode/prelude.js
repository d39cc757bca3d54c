// Gives a script its `tools` and `console`. No limit rests on this file: a script can change what it uses.
(names, request, print) => {
  const waiting = new Map();

  const plain = (_, value) => {
    if (value instanceof Map || value instanceof Set) return [...value];
    if (value instanceof Promise) return '[a promise: await it]';
    return value instanceof Error || typeof value === 'bigint' ? String(value) : value;
  };
  const show = (value) => {
    const shown = plain('', value);
    return (shown && typeof shown === 'object' ? JSON.stringify(shown, plain) : String(shown)).toWellFormed();
  };

  const tool = (name) => (input = {}) => {
    if (typeof input !== 'object' || Array.isArray(input)) {
      throw new TypeError(`tools.${name} takes one object, with its arguments by name`);
    }
    // Made now, while the script's line is on the stack.
    const error = new Error();
    const id = request(name, JSON.stringify(input));
    return new Promise((resolve, reject) => waiting.set(id, { resolve, reject, error }));
  };
  // An unknown name is a call too, so that its error lists the tools.
  const isProbe = (name) => typeof name === 'symbol' || name === 'then' || name === 'toJSON';
  globalThis.tools = new Proxy(Object.fromEntries(names.map((name) => [name, tool(name)])), {
    get: (known, name) => known[name] ?? (isProbe(name) ? undefined : tool(name)),
  });

  const log = (...values) => print(values.map(show).join(' '));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  const answer = (id, text, failed) => {
    const { resolve, reject, error } = waiting.get(id);
    waiting.delete(id);
    if (failed) reject(Object.assign(error, { message: text }));
    else resolve(text);
  };
  return { show, answer };
};
