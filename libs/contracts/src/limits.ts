const MiB = 1024 * 1024;

/** What the system refuses to go beyond. The user manual lists the same figures. */
export const LIMITS = {
  requestBytes: 4 * MiB,
  charterBytes: 24 * MiB,
  upstreamReplyBytes: 8 * MiB,
  signalBytes: 26 * MiB,
  subjectLength: 512,
  nesting: 64,
  delegationDepth: 16,
  sessionsPerRoot: 2_000,
  pendingPerRoot: 1_000,
  commandsWaitingPerStream: 4_096,
  callsInFlight: 8_192,
  openProposals: 50,
  experimentSample: 1_000,
  replaysAtOnce: 8,
  pageSize: 1_000,
  actionsSearched: 2_000,
  waitSeconds: 3_600,
} as const;
