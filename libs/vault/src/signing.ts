import { createPublicKey, sign, type KeyObject } from 'node:crypto';
import type { SignedGrant } from '@charter/contracts';
import { isSignedBy, keyIdOf } from '@charter/proofs';
import { publicPem, readSigningKeys } from './key-files.ts';

/** Signs with the key that was newest in `signing.key` when it was loaded. */
export class Signer {
  readonly keyId: string;
  /** In PEM form. */
  readonly publicKey: string;
  /** The keys that it replaced, newest first. They sign nothing but its succession. */
  readonly earlier: readonly Signer[];
  readonly #key: KeyObject;

  constructor(privateKey: KeyObject, ...earlier: KeyObject[]) {
    this.earlier = earlier.map((key) => new Signer(key));
    this.#key = privateKey;
    this.keyId = keyIdOf(createPublicKey(privateKey));
    this.publicKey = publicPem(privateKey);
  }

  static load(keysDir: string): Signer {
    return new Signer(...readSigningKeys(keysDir, 'signing.key'));
  }

  sign(statement: string): SignedGrant {
    const signature = sign(null, Buffer.from(statement), this.#key).toString('base64url');
    return { statement, key: this.keyId, signature };
  }
}

/** Accepts any key in `signing.pub`, including one added since it was loaded. */
export class Verifier {
  private readonly keysDir: string;
  private keys: Map<string, KeyObject>;

  constructor(keysDir: string) {
    this.keysDir = keysDir;
    this.keys = this.read();
  }

  static load(keysDir: string): Verifier {
    return new Verifier(keysDir);
  }

  verify({ statement, key, signature }: SignedGrant): boolean {
    if (!this.keys.has(key)) this.keys = this.read();
    const publicKey = this.keys.get(key);
    return !!publicKey && isSignedBy(publicKey, statement, signature);
  }

  private read(): Map<string, KeyObject> {
    return new Map(readSigningKeys(this.keysDir, 'signing.pub').map((key) => [keyIdOf(key), key]));
  }
}
