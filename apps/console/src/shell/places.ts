import { Activity, Bot, Brain, Compass, House, Inbox, ListTree, Plug, ScrollText } from 'lucide-react';

/** The pages in the sidebar. `g` and then a page's key goes there. */
export const PLACES = [
  { page: '', name: 'Home', key: 'h', icon: House },
  { page: 'queue', name: 'Queue', key: 'q', icon: Inbox },
  { page: 'activity', name: 'Activity', key: 'v', icon: Activity },
  { page: 'sessions', name: 'Sessions', key: 's', icon: ListTree },
  { page: 'agents', name: 'Agents', key: 'n', icon: Bot },
  { page: 'bets', name: 'Bets', key: 'b', icon: Compass },
  { page: 'memory', name: 'Memory', key: 'm', icon: Brain },
  { page: 'constitution', name: 'Constitution', key: 'c', icon: ScrollText },
  { page: 'integrations', name: 'Integrations', key: 'i', icon: Plug },
] as const;
