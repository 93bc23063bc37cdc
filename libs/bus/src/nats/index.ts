export { NatsBus } from './nats-bus.ts';
