/**
 * English forms that no stemmer reaches, each after its plain form. Questions about the past need them: "what did we
 * break?" is answered by "it broke". Forms that are as often other words, such as "left" and "bit", are not here.
 */
const FORMS = `become became; begin began begun; bend bent; blow blew blown; break broke broken; bring brought;
  build built; buy bought; catch caught; child children; choose chose chosen; come came; deal dealt; dig dug;
  draw drew drawn; drink drank drunk; drive drove driven; eat ate eaten; fall fell fallen; feed fed; feel felt;
  fight fought; find found; fly flew flown; foot feet; forget forgot forgotten; freeze froze frozen; get got gotten;
  give gave given; go went gone goes; grow grew grown; hang hung; hear heard; hide hid hidden; hold held;
  index indices; keep kept; know knew known; lead led; lend lent; lose lost; make made; man men; mean meant; meet met;
  mouse mice; override overrode overridden; overwrite overwrote overwritten; pay paid; person people; rebuild rebuilt;
  rewrite rewrote rewritten; ride rode ridden; run ran; say said; see saw seen; seek sought; sell sold; send sent;
  shake shook shaken; shoot shot; show shown; shrink shrank shrunk; sing sang sung; sit sat; sleep slept;
  speak spoke spoken; spend spent; stand stood; steal stole stolen; stick stuck; swim swam swum; take took taken;
  teach taught; tell told; think thought; throw threw thrown; tooth teeth; understand understood; undo undid undone;
  wake woke woken; wear wore worn; win won; woman women; write wrote written`;

export const PLAIN_FORMS: ReadonlyMap<string, string> = new Map(
  FORMS.split(';').flatMap((group) => {
    const [plain = '', ...others] = group.trim().split(' ');
    return others.map((form) => [form, plain]);
  }),
);
