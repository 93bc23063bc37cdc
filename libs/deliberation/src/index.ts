export { junitOf } from './junit.ts';
export { conclude, nextStep, type Brief, type Spoken } from './procedure.ts';
export { speak, silence } from './speak.ts';
export { runTests, withModel, withoutConstitution, type Trial } from './trial.ts';
