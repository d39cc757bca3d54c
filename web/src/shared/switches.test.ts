import fc from 'fast-check';
import { expect, it } from 'vitest';
import { countSwitches, isOn, NO_SWITCHES, withTool } from './switches';

const TOOLS = [
  { name: 'read', inherited: true, layer: 'default' },
  { name: 'write', inherited: false, layer: 'settings' },
  { name: 'bash', inherited: false, layer: 'operator' },
] as const;

it('stores only exceptions, and never one against the server’s configuration', () => {
  const clicks = fc.array(fc.tuple(fc.constantFrom(...TOOLS), fc.boolean()));
  fc.assert(
    fc.property(clicks, (made) => {
      const switches = made.reduce((now, [tool, on]) => withTool(now, tool, on), NO_SWITCHES);
      const wanted = TOOLS.map(
        (tool) =>
          tool.name !== 'bash' &&
          (made.findLast(([other]) => other === tool)?.[1] ?? tool.inherited),
      );
      expect(TOOLS.map((tool) => isOn(switches, tool))).toEqual(wanted);
      expect(countSwitches(switches)).toBe(
        TOOLS.filter(({ inherited }, index) => inherited !== wanted[index]).length,
      );
    }),
    { seed: 7340 },
  );
});
