/** Everything outside a session that changes authority. Policy writes these to the control stream. */
export interface ControlFacts {
  'charter.applied': {
    version: number;
    hash: string;
    commit?: string;
    files: Record<string, string>;
    /** The folder as it was understood when applied, so a later parser cannot change what it meant. */
    charter: unknown;
  };
  'token.created': { token: string; member: string; hash: string };
  'token.revoked': { token: string };
  /** Of an agent, or with none of the event's workspace. */
  'pause.set': { agent?: string };
  'pause.lifted': { agent?: string };
  'key.introduced': { key: string; publicKey: string };
}

export interface ControlContent {
  'pause.set': { reason: string };
  'pause.lifted': { reason: string };
}

export const CONTROL_VERSIONS: Record<keyof ControlFacts, number> = {
  'charter.applied': 1,
  'token.created': 1,
  'token.revoked': 1,
  'pause.set': 1,
  'pause.lifted': 1,
  'key.introduced': 1,
};
