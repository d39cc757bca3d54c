import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { Install } from './install';
import { serve } from './model';

export interface Order {
  path: string;
  body: Buffer;
}

/** An OpenAI-compatible server for media and speech, as the provider `studio`. It keeps what it is sent. */
export async function studio(install: Install, answer: (order: Order) => Buffer | object) {
  const orders: Order[] = [];
  const server = createServer((request, response) => {
    void buffer(request).then((body) => {
      const order = { path: request.url ?? '', body };
      if (request.method === 'POST') orders.push(order);
      const answered = order.path === '/models' ? { data: [] } : answer(order);
      response.end(Buffer.isBuffer(answered) ? answered : JSON.stringify(answered));
    });
  });
  await install.api('PUT', '/providers/studio', { wire: 'chat', baseUrl: await serve(server) });
  server.unref();
  return (path: string) => orders.filter((order) => order.path === path).map(({ body }) => body);
}
