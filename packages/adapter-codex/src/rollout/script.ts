/** In code mode the model writes JavaScript that calls the tools. It is only ever parsed here, never run. */
import { type AnyNode, parse } from 'acorn';
import { simple } from 'acorn-walk';

export interface ScriptCall {
  tool: string;
  /** Undefined if only running the script would tell. So is any such part of it. */
  input: unknown;
}

/** The calls of `tools.NAME` in a script, in the order in which they are written. */
export function callsIn(script: string): ScriptCall[] {
  const constants = new Map<string, unknown>();
  const calls: ScriptCall[] = [];
  try {
    const options = { allowAwaitOutsideFunction: true, allowReturnOutsideFunction: true };
    simple(parse(script, { ecmaVersion: 'latest', ...options }), {
      VariableDeclaration({ kind, declarations }) {
        for (const { id, init } of kind === 'const' ? declarations : [])
          if (id.type === 'Identifier') constants.set(id.name, evaluate(init, constants));
      },
      CallExpression({ callee, arguments: [input] }) {
        if (callee.type !== 'MemberExpression' || nameOf(callee.object) !== 'tools') return;
        const tool = callee.computed ? evaluate(callee.property, constants) : nameOf(callee.property);
        if (typeof tool === 'string') calls.push({ tool, input: input ? evaluate(input, constants) : {} });
      },
    });
  } catch {
    // Codex could not run it either.
    return [];
  }
  return calls;
}

const nameOf = (node: AnyNode) => (node.type === 'Identifier' ? node.name : undefined);

function evaluate(node: AnyNode | null | undefined, constants: Map<string, unknown>): unknown {
  const inner = (part: AnyNode | null) => evaluate(part, constants);
  const joined = (parts: unknown[]) => (parts.every((part) => typeof part === 'string') ? parts.join('') : undefined);
  switch (node?.type) {
    case 'Literal':
      return node.regex || node.bigint ? undefined : node.value;
    case 'Identifier':
      return constants.get(node.name);
    case 'TemplateLiteral':
      return joined(
        node.quasis.flatMap(({ value, tail }, at) => [value.cooked, tail ? '' : inner(node.expressions[at] ?? null)]),
      );
    case 'TaggedTemplateExpression':
      return node.quasi.expressions.length === 0 ? node.quasi.quasis[0]?.value.raw : undefined;
    case 'BinaryExpression':
      return node.operator === '+' ? joined([inner(node.left), inner(node.right)]) : undefined;
    case 'ArrayExpression':
      return node.elements.map((element) => inner(element) ?? null);
    case 'ObjectExpression':
      return Object.fromEntries(
        node.properties.flatMap((each) =>
          each.type === 'Property' ? [[nameOf(each.key) ?? inner(each.key), inner(each.value)]] : [],
        ),
      );
    default:
      return undefined;
  }
}
