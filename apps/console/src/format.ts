const UNITS = [
  ['d', 86_400],
  ['h', 3_600],
  ['m', 60],
] as const;

export function duration(seconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => seconds >= length * 0.99) ?? ['s', 1];
  return seconds < 1 ? '<1s' : `${Math.round(seconds / size)}${unit}`;
}

export function relative(time: string, now: number): string {
  const seconds = (Date.parse(time) - now) / 1000;
  if (Math.abs(seconds) < 60) return 'now';
  return seconds < 0 ? `${duration(-seconds)} ago` : `in ${duration(seconds)}`;
}

/** A model's token may cost a millionth of a dollar, which must not read as nothing. */
export function dollars(amount: number): string {
  return `$${amount.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: amount < 0.01 ? 6 : 2 })}`;
}

/** Only the whole is 100%, and only nothing is 0%. */
export function percent(share: number): string {
  return share > 0 && share < 0.005
    ? '<1%'
    : share < 1 && share >= 0.995
      ? '>99%'
      : `${Math.round(share * 100)}%`;
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`;
}

/** `timed-out` and `approvedBy` become "Timed out" and "Approved by". */
export function words(name: string): string {
  const spaced = name
    .replace(/[-_]/g, ' ')
    .replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

export function person(principal: string): string {
  return principal.startsWith('service:') ? 'Charter' : principal.replace(/^member:/, '');
}
