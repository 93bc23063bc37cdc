export { newSha, startGitHub, type GitHub, type Pull } from './github.ts';
export { startLoopback, type Loopback, type Reaction, type Received } from './loopback.ts';
export { startSlack, type Slack } from './slack.ts';
export { startStripe, type Stripe } from './stripe.ts';
