/** Everyday English words that people use for one another. Model-written, one group to a line or a comma. */
export const SYNONYMS: string[][] = `
  notify alert inform warn announce ping, message chat dm, email mail inbox, call phone dial, reply answer respond
  create generate produce compose draft craft, delete remove erase purge, edit modify change update adjust
  search lookup query browse discover explore, fetch retrieve download obtain, store save keep archive
  list enumerate, start begin launch, stop halt cancel abort, run execute, copy duplicate clone
  check verify validate confirm, analyze analyse analysis examine evaluate assess, compare comparison versus
  summarize summarise summary recap overview, convert conversion transform, translate translation language
  calculate compute calculator math arithmetic, track monitor watch, recommend suggest advice advise tip
  plan schedule organize arrange, book reserve reservation, remind reminder, rewrite rephrase paraphrase
  fix repair mend resolve, error failure fault bug crash, issue ticket, deploy release rollout ship
  repository repo, database db sql, code programming script, document doc file, spreadsheet sheet excel csv
  website site webpage web, url link, internet online web, password credential secret, login signin authenticate
  security vulnerability breach, setting config configuration, server host, app application software
  image picture photo photograph, video movie film clip, audio sound voice speech, music song playlist
  chart graph diagram plot visualize, slide presentation deck, article post blog, news headline
  paper research study academic scientific, learn study course lesson tutorial teach education
  buy purchase shop order, product item goods merchandise, price cost fee rate, discount coupon deal promo
  pay payment charge bill invoice, refund reimburse, money finance financial, stock share equity
  invest investment portfolio, loan mortgage credit, currency exchange forex, crypto cryptocurrency bitcoin
  company business firm enterprise, customer client, employee staff colleague, team group
  job career employment hire vacancy, resume cv, law legal legislation regulation, contract agreement
  marketing advertising ad campaign, meeting appointment, calendar schedule agenda, task todo chore
  travel trip journey vacation holiday tour, hotel accommodation lodging, flight airline plane
  car vehicle auto automobile, map route direction navigation, place location, nearby local
  house home apartment property, rent lease, food meal dish recipe cook, restaurant dining cafe
  weather forecast temperature rain, health medical doctor, exercise workout fitness, diet nutrition calorie
  clothes clothing fashion outfit, gift present, game play, quiz test exam, story tale novel
  child kid, mother mom mum, father dad, friend buddy, pet dog cat, big large huge, small little tiny
  fast quick rapid, cheap affordable inexpensive, latest recent newest, popular trending
`
  .trim()
  .split(/\s*[,\n]\s*/)
  .map((group) => group.split(' '));
