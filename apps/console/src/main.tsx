import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { cache } from './api.ts';
import { App } from './shell/app.tsx';
import { watchSignIn } from './visitor.ts';

watchSignIn();
createRoot(document.getElementById('console')!).render(
  <QueryClientProvider client={cache}>
    <App />
  </QueryClientProvider>,
);
