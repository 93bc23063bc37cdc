export { junitOf } from './junit.ts';
export { partiesOf } from './parties.ts';
export { conclude, nextStep, type Brief, type Spoken, type Step } from './procedure.ts';
export { decideDispute, evolveProceedings, isOver, viewOf, type Proceedings } from './record.ts';
export { speak, silence } from './speak.ts';
export { runTests, withModel, withoutConstitution, type Trial } from './trial.ts';
