import { bool, struct, u8 } from 'bitloom'

export const Door = struct({ id: u8, open: bool })
