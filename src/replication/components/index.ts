export {
  component,
  type AnyComponent,
  type Component,
  type ComponentOptions,
  type ComponentShape,
  type ComponentState,
  type ComponentUpdate,
  type ComponentValue,
  type Recipient,
} from './definition.js'
export {
  always,
  initialOnly,
  nonOwner,
  onChange,
  ownerOnly,
  priority,
  replicated,
  teamOnly,
  type CodecOf,
  type Condition,
  type FieldDefinition,
  type FieldPolicy,
  type ReplicatedField,
  type Target,
  type TargetOf,
} from './policy.js'
export { createReceiver, type Applied, type Receiver, type ReceiverOptions } from './receiver.js'
export { createSender, type Sender, type Updates } from './sender.js'
