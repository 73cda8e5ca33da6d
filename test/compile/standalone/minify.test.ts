import { expect, test } from 'vitest'
import { minify } from '../../../src/cli/standalone/minify.js'

test.for([
  [
    'keeps keys that need quotes',
    'const $f = (a) => a["x"]["y z"]?.["w"];',
    'const A=(e)=>e.x["y z"]?.["w"];',
  ],
  [
    'keeps globals and keys',
    'const $f = (max, { min }) => ({ max, min: Math.min(min) });',
    'const A=(e,{min:t})=>({max:e,min:Math.min(t)});',
  ],
  ['keeps the text of a template', 'const $f = (n) => `a  b${ n }c`;', 'const A=(e)=>`a  b${e}c`;'],
  [
    'keeps tokens apart',
    'const $f = (a) => a - -1 + +a + typeof (a) + (1).toString();',
    'const A=(e)=>e- -1+ +e+typeof e+(1).toString();',
  ],
  [
    'keeps parentheses that group',
    'const $f = (a) => { return ((a + (1)) * a[(a + 1)]); };',
    'const A=(e)=>{return(e+1)*e[e+1]};',
  ],
  ['keeps an empty body', 'function $f(a) { while (a()); }', 'function A(e){while(e());}'],
  ['keeps a line break that ends a statement', 'function $f(a) { a()\n a()\n }', 'function A(e){e()\ne()}'],
  [
    'keeps only marks for bundlers',
    '// no\nconst $a = /* @__PURE__ */ new Map(/* no */);',
    'const A=/* @__PURE__ */new Map();',
  ],
  [
    'keeps the names of exports',
    'const $0 = 1; export { $0 as $1, $0 as a };',
    'const A=1;\nexport{A as $1,A as a};',
  ],
])('minifying %s', ([, source, expected]) => {
  expect(minify(source!)).toBe(`${expected}\n`)
})
