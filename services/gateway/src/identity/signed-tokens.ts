import type { Charter } from '@charter/charter';
import { Problem, type Credential } from '@charter/contracts';
import { logger } from '@charter/telemetry';
import { decodeJwt, errors, jwtVerify, type JWTVerifyGetKey, type JWTVerifyOptions } from 'jose';
import { LRUCache } from 'lru-cache';
import { expectationFor, refused, type Expectation } from '../rules/claims.ts';
import { keysOf } from './issuer-keys.ts';

const REQUIRED: JWTVerifyOptions = {
  algorithms: [
    'RS256',
    'RS384',
    'RS512',
    'PS256',
    'PS384',
    'PS512',
    'ES256',
    'ES384',
    'ES512',
    'EdDSA',
    'Ed25519',
  ],
  requiredClaims: ['exp'],
  // This also refuses a token from the future, which would outlast its holder's removal.
  maxTokenAge: '400d',
  clockTolerance: 5,
};

function whyNot(error: errors.JOSEError): string {
  if (error instanceof errors.JWTExpired) return 'it has expired';
  if (error instanceof errors.JWTClaimValidationFailed)
    return error.claim === 'aud'
      ? 'it is for another audience'
      : `its "${error.claim}" claim is missing or not valid`;
  return "it is not a JWT that one of its issuer's keys has signed";
}

/** Checks the JWTs of people and workloads. It contacts only issuers that the charter names. */
export class SignedTokens {
  private readonly keys = new LRUCache<string, JWTVerifyGetKey, Expectation>({
    max: 1_000,
    ttl: 3_600_000,
    fetchMethod: (_, __, { context }) => keysOf(context.issuer, context.jwksUrl),
  });

  async verify(charter: Charter, token: string): Promise<Credential> {
    try {
      const expected = expectationFor(charter, decodeJwt(token));
      const { issuer, audience } = expected;
      const { payload } = await jwtVerify(token, this.keyFinder(expected), { ...REQUIRED, issuer, audience });
      return expected.credential(payload);
    } catch (error) {
      throw error instanceof errors.JOSEError ? refused(whyNot(error)) : error;
    }
  }

  /** An issuer that cannot be reached says nothing about the token, so its holder is told to try again. */
  private keyFinder(context: Expectation): JWTVerifyGetKey {
    return async (header, token) => {
      try {
        const find = await this.keys.forceFetch(context.jwksUrl ?? context.issuer, { context });
        return await find(header, token);
      } catch (err) {
        if (err instanceof errors.JWKSNoMatchingKey || err instanceof errors.JWKSMultipleMatchingKeys)
          throw err;
        logger.warn({ err, issuer: context.issuer }, "An issuer's keys could not be read");
        throw new Problem(
          'unavailable',
          `The keys of ${context.issuer} could not be read. Try again, or see the gateway's log.`,
        );
      }
    };
  }
}
