type Args = Record<string, unknown>;

/** Without the arguments, an answer is still certain if working it out never looked at them. */
export function given<Answer>(
  args: Args | undefined,
  judge: (args: Args) => Answer,
): Answer | 'needs arguments' {
  if (args) return judge(args);
  let looked = false;
  const everyTrap = new Proxy({}, { get: () => void (looked = true) });
  const answer = judge(new Proxy({}, everyTrap));
  return looked ? 'needs arguments' : answer;
}
