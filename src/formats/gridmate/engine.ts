/** The engine that wrote the bytes. O3DE rewrote Lumberyard's math library, which changed a few marshalers. */
export type Engine = 'lumberyard' | 'o3de'
