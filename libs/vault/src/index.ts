export {
  adoptKeys,
  createKeys,
  KEY_FILES,
  readKeys,
  rotateKey,
  type KeyName,
  type KeyTexts,
} from './key-files.ts';
export { MIN_SECRET_LENGTH } from './encodings.ts';
export { Redactor } from './redactor.ts';
export { Secrets, type SecretSource } from './secrets.ts';
export { Signer, Verifier } from './signing.ts';
export { openVault, Vault, type DumpedRow } from './vault.ts';
