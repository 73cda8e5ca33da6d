export {
  component,
  type AnyComponent,
  type Component,
  type ComponentOptions,
  type ComponentShape,
  type ComponentState,
  type ComponentUpdate,
  type ComponentValue,
} from './definition.js'
export {
  always,
  initialOnly,
  nonOwner,
  onChange,
  ownerOnly,
  priority,
  replicated,
  type Condition,
  type FieldDefinition,
  type FieldPolicy,
  type ReplicatedField,
  type Target,
} from './policy.js'
