/** Where a service reaches the gateway as any client would. */
export abstract class GatewayAddress {
  /** Undefined in a cluster whose CHARTER_URL is not set. */
  abstract readonly url: string | undefined;
}
