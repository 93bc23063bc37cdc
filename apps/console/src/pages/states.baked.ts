import { verbs } from '@charter/contracts';

export const ACTION_STATES = verbs.actions.input.shape.state.unwrap().options;
export const WORK_STATES = verbs.work.input.shape.state.unwrap().options;
