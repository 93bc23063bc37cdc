import type { Files } from '@charter/charter';

const VALUES = `# Values

1. **Keep production working.** Customers depend on it, and a change can wait a day.
2. **Tell the truth.** Say what was checked, and what was not.
`;

/** The demo's charter folder, given the addresses of its stand-ins. */
export function demoCharter(githubUrl: string, modelUrl: string): Files {
  const charter = `org: acme

members:
  you: { tier: executive }
  maintainer: { tier: manager }

models:
  post-mortem: { provider: openai-compatible, url: "${modelUrl}", model: scripted-stand-in }

integrations:
  github: { kind: github, url: "${githubUrl}", secret: github-token }

workspaces:
  engineering:
    agents:
      code-reviewer:
        permissions:
          - { allow: "github:read:acme/api/*", mode: auto, delegatable: true }
          - { allow: "github:review:acme/api/*", mode: auto, attention: inform }
          - { allow: "github:merge:acme/api/*", mode: approve }
          - { allow: "memory:*:project/*", mode: auto }
      security-reviewer:
        permissions:
          - { allow: "github:read:acme/*", mode: auto }
          - { allow: "github:comment:acme/*", mode: auto }
      dependency-bot:
        permissions:
          - { allow: "github:merge:acme/api/*", mode: auto, attention: inform }

    sources:
      github: { kind: github, secret: github-webhook }

    triggers:
      review:
        on: github.pull_request.opened
        subject: "github.pr:{repository.full_name}/pulls/{number}"
        task: "Review {repository.full_name}#{number}"
        agent: code-reviewer
        budget: 2
        authority: { execution: act, attention: inform, priority_effect: within_current_policy }
`;
  return { 'charter.yaml': charter, 'VALUES.md': VALUES };
}
