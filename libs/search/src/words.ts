function listed(words: string): string[] {
  return words.trim().split(/\s+/);
}

/** English words that carry grammar and no subject. */
export const FUNCTION_WORDS = new Set(
  listed(`
    a an the this that these those some any each every all both either such other another
    i me my mine myself we us our ours you your yours yourself he him his himself she her hers herself
    it its itself they them their theirs themselves someone something anyone anything
    am is are was were be been being do does did doing done have has had having
    can could shall should will would might must
    of in on at to for from by with about into onto over under as than through during between within
    up down out off before after while and or but if so because then also too very just there here
    what which who whom whose when where why how not no nor
    s t d m ll re ve don doesn didn isn aren wasn weren haven hasn wouldn couldn please
  `),
);

/** Words that frame a request, whatever it is about. In a small collection they are rare enough to look telling. */
export const FRAMING_WORDS = listed(`
  help assist assistance need want wish like likely love looking look find get give tell show provide know let
  make use using try able possible way kind type sort thing lot many much more most few several
  specific specifically particular certain various different available relevant related regarding based including
  detailed detail comprehensive information good best great really currently new well
  hi hey hello thanks thank appreciate kindly interested take go say mention
`);

/** Forms that no suffix rule leads back to their root, which comes first. */
export const IRREGULAR = new Map(
  listed(`
    become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought catch:caught
    choose:chose:chosen come:came draw:drew:drawn drink:drank drive:drove:driven eat:ate:eaten fall:fell:fallen
    feel:felt fight:fought find:found fly:flew:flown forget:forgot:forgotten freeze:froze:frozen get:got:gotten
    give:gave:given go:went:gone:goes grow:grew:grown hear:heard hide:hid:hidden hold:held keep:kept
    know:knew:known lead:led learn:learnt lose:lost make:made mean:meant meet:met pay:paid ride:rode:ridden
    run:ran say:said see:saw:seen sell:sold send:sent shoot:shot sing:sang:sung sit:sat sleep:slept
    speak:spoke:spoken spend:spent stand:stood steal:stole:stolen swim:swam take:took:taken teach:taught
    tell:told think:thought throw:threw:thrown understand:understood wear:wore:worn win:won write:wrote:written
    child:children person:people man:men woman:women foot:feet tooth:teeth mouse:mice index:indices
  `).flatMap((family) => {
    const [root = '', ...forms] = family.split(':');
    return forms.map((form) => [form, root] as const);
  }),
);
