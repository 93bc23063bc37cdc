import { expect, test } from '@jest/globals';
import { chooseCredentials } from './credentials.ts';

const login = { url: 'http://127.0.0.1:7701', token: 'owner' };
const choose = (env) => chooseCredentials(env, () => login);

test('the saved login serves when nothing is set, or when CHARTER_URL names its server', () => {
  expect(choose({})).toEqual({ ...login, saved: true });
  expect(choose({ CHARTER_URL: 'http://127.0.0.1:7701/' })).toEqual({ ...login, saved: true });
});

test('CHARTER_TOKEN never falls back to the login, even when empty', () => {
  expect(choose({ CHARTER_TOKEN: 'agent\r\n' })).toEqual({ url: login.url, token: 'agent', saved: false });
  expect(() => choose({ CHARTER_TOKEN: '' })).toThrow('holds no token');
});

test.each(['http://127.0.0.1:7702', 'https://127.0.0.1:7701', 'http://127.0.0.1:7701/other'])(
  'a saved token is not offered to %s',
  (CHARTER_URL) => expect(() => choose({ CHARTER_URL })).toThrow('Your login is for'),
);

test('an address without its scheme, and a missing login, are explained', () => {
  expect(() => choose({ CHARTER_URL: 'localhost:7700' })).toThrow('must look like');
  expect(() => chooseCredentials({}, () => undefined)).toThrow('charter login');
});
