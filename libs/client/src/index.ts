export { CharterError, createClient, type Client, type ClientOptions } from './client.ts';
export { httpTransport } from './http-transport.ts';
export type { Input, Output, VerbKey } from './verb-types.ts';
export type { HttpReply, HttpRequest, Transport } from './wire.ts';
