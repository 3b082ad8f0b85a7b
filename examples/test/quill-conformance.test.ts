import { answerHook } from '@carryon/adapter-kit';
import { EngineClient } from '@carryon/core/client';
import { adapterConformance } from '@carryon/testkit/adapter';
import quill from '../quill-harness/harness.js';

const payload = (event, fields = {}) => ({ event, session: '1', cwd: '/home/dev/shop', ...fields });
const use = (outcome) => [
  payload('call', { command: '<<INPUT>>' }),
  payload('result', { command: '<<INPUT>>', text: '<<OUTPUT>>', outcome }),
];

adapterConformance({
  declaration: quill.declarations[0],
  recordings: {
    start: [payload('start')],
    prompt: [payload('prompt', { text: '<<TYPED>>' })],
    command: [payload('prompt', { text: '/carryon:status <<TYPED>>' })],
    tool: use('ok'),
    failure: use('error'),
    turnEnd: [payload('stop')],
    end: [payload('end')],
  },
  async attach({ engine, toModel, toUser, toTool }) {
    const connect = (hello) => ({ dispatch: (event) => new EngineClient(hello).dispatch(engine, event) });
    return async (payloads) => {
      for (const given of payloads) {
        const answer = JSON.parse(await answerHook(quill, JSON.stringify(given), {}, connect));
        toUser(answer.message);
        if (answer.block) return (given.event === 'call' ? toModel : toUser)(answer.block);
        if (given.event === 'call') toTool(given.command);
        for (const text of [answer.output ?? given.text, answer.context, answer.next]) toModel(text);
      }
    };
  },
});
