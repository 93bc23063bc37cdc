const STATUS = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  'not-found': 404,
  conflict: 409,
  'too-large': 413,
  'too-many': 429,
  internal: 500,
  upstream: 502,
  unavailable: 503,
} as const;

export type ProblemCode = keyof typeof STATUS;

export interface ProblemDocument {
  type: string;
  title: string;
  status: number;
  code: ProblemCode;
  detail: string;
}

/** An expected failure. Its message reaches the caller, so it names the cause and what to do next. */
export class Problem extends Error {
  readonly code: ProblemCode;

  constructor(code: ProblemCode, detail: string) {
    super(detail);
    this.name = 'Problem';
    this.code = code;
  }

  get status(): number {
    return STATUS[this.code];
  }

  /** The RFC 9457 form. */
  toJSON(): ProblemDocument {
    const { code, status, message } = this;
    return {
      type: `urn:charter:problem:${code}`,
      title: code.replace('-', ' '),
      status,
      code,
      detail: message,
    };
  }
}
