import { Problem } from '@charter/contracts';
import { Ajv, type Options, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';

/** Schemas from other systems often hold patterns, such as `\_`, that only compile without the `u` flag. */
function regExp(pattern: string): RegExp {
  return new RegExp(pattern, /\\[pP]\{|\\u\{|[\u{10000}-\u{10ffff}]/u.test(pattern) ? 'u' : '');
}

const OPTIONS: Options = {
  strict: false,
  strictNumbers: true,
  validateSchema: false,
  addUsedSchema: false,
  ownProperties: true,
  logger: false,
  code: { regExp: Object.assign(regExp, { code: 'regExp' }) },
};
let draft7: Ajv | undefined;
let draft2020: Ajv | undefined;

/** `what` names the schema, should it be unusable. */
export function compileSchema(
  { $schema, $async, ...schema }: Record<string, unknown>,
  what: string,
): ValidateFunction {
  const ajv = /draft-0/.test(String($schema))
    ? (draft7 ??= formats.default(new Ajv(OPTIONS)))
    : (draft2020 ??= formats.default(new Ajv2020(OPTIONS)));
  try {
    return ajv.compile(schema);
  } catch (error) {
    throw new Problem('invalid', `${what} cannot be used: ${(error as Error).message}`);
  } finally {
    ajv.removeSchema(schema);
  }
}
