import { useQuery } from '@tanstack/react-query';
import { useEffect, type ReactNode } from 'react';
import { usePath } from '../routing.ts';
import { Text } from '../ui/text.tsx';
import { returnHereLater, useVisitor } from '../visitor.ts';

const LONGEST_QUOTED = 300;

export function SignIn(): ReactNode {
  const { refused, expired } = useVisitor();
  const [path] = usePath();
  const { data } = useQuery({
    queryKey: ['provider'],
    queryFn: async () =>
      (await (await fetch('/.well-known/charter')).json()) as { provider?: { issuer: string } },
  });
  useEffect(() => {
    document.title = 'Sign in · Charter';
    returnHereLater();
  }, [path]);

  return (
    <main className="sign-in">
      <div className="logo" />
      <h1>Sign in to Charter</h1>
      {expired && <p className="muted">Your sign-in has ended.</p>}
      {refused && (
        <div className="notice warn" role="alert">
          The link that brought you here says:
          <blockquote>
            “<Text>{refused.slice(0, LONGEST_QUOTED)}</Text>”
          </blockquote>
        </div>
      )}
      {data?.provider && (
        <a className="button primary" href="/sign-in/provider">
          Continue with {URL.parse(data.provider.issuer)?.host}
        </a>
      )}
      <p className="muted">{data?.provider ? 'Or run' : 'Run'} this, and open the link that it prints.</p>
      <pre className="block">charter console</pre>
      <p className="muted small">A link works once, for ten minutes.</p>
    </main>
  );
}
