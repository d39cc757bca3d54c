import tailwindcss from '@tailwindcss/vite';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'vitest/config';

const SERVER = 'http://127.0.0.1:7340';

export default defineConfig({
  plugins: [react(), tailwindcss()],
  resolve: { tsconfigPaths: true },
  build: {
    // The server's content security policy allows no fonts in data: URLs.
    assetsInlineLimit: 0,
    // The budget is for compressed bytes, and an end-to-end test holds the app to it.
    chunkSizeWarningLimit: 850,
  },
  // The server refuses a foreign Host or Origin, so `npm run dev` presents the server's own.
  server: {
    proxy: {
      '/api': { target: SERVER, ws: true, changeOrigin: true, headers: { origin: SERVER } },
    },
  },
  test: { include: ['src/**/*.test.ts'] },
});
