// Preloaded, it makes a process start at the moment that START_AT names.
const Real = Date;
const shift = Real.parse(process.env.START_AT) - Real.now();
const now = () => Real.now() + shift;

globalThis.Date = new Proxy(Real, {
  construct: (_, args, target) => Reflect.construct(Real, args.length > 0 ? args : [now()], target),
  get: (_, key) => (key === 'now' ? now : Real[key]),
});
