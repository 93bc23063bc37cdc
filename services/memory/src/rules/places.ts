function countries(): string[] {
  const names = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
  const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
  return letters.flatMap((first) => letters.flatMap((second) => names.of(first + second) ?? []));
}

/** Those that give their names to time zones. */
function cities(): string[] {
  return Intl.supportedValuesOf('timeZone').map((zone) => zone.split('/').at(-1)!.replaceAll('_', ' '));
}

const CLOUD_REGION = /^[a-z]+-[a-z]+-?\d/;

let known: Map<string, 'city' | 'country'> | undefined;

/** What sort of place a name is, if its shape or the runtime's own locale data tells. */
export function placeNamed(name: string): 'city' | 'country' | 'region' | undefined {
  if (CLOUD_REGION.test(name)) return 'region';
  known ??= new Map([
    ...cities().map((city) => [city.toLowerCase(), 'city'] as const),
    ...countries().map((country) => [country.toLowerCase(), 'country'] as const),
  ]);
  return known.get(name.toLowerCase().replace(/^the /, ''));
}
