/** Whose GridMate. O3DE rewrote Lumberyard's math library, which changed the bytes of a few marshalers. */
export type Engine = 'lumberyard' | 'o3de'
