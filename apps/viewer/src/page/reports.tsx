import { type Data, Load } from './data.tsx';
import { Markdown } from './markdown.tsx';
import { Badge, Choice, Command, count, Empty, Time, useQuery } from './parts.tsx';

type Secret = Data<'shield'>[number];

function totalOf(secrets: Secret[]): string {
  const allowed = secrets.filter((each) => each.allowed).length;
  const masked = `${count(secrets.length - allowed, 'secret')} masked.`;
  return allowed > 0 ? `${masked} You have allowed ${count(allowed, 'other value')}.` : masked;
}

export function Shield({ project }: { project: string }) {
  const [rule] = useQuery('rule');
  const [source] = useQuery('source');
  const isWanted = (secret: Secret) => (!rule || secret.ruleId === rule) && (!source || secret.source === source);
  const counted = (values: string[]) =>
    [...new Set(values)]
      .sort()
      .map((value): [string, string] => [value, `${value} (${values.filter((each) => each === value).length})`]);
  return (
    <Load view="shield" query={{ project }}>
      {(secrets) =>
        secrets.length === 0 ? (
          <Empty>Nothing has been masked in this project yet.</Empty>
        ) : (
          <>
            <p>{totalOf(secrets)} The values stay in the vault, and never reach this page.</p>
            <div className="filters">
              <Choice name="rule" label="Rule" choices={counted(secrets.map((each) => each.ruleId))} />
              <Choice name="source" label="First seen in" choices={counted(secrets.map((each) => each.source))} />
            </div>
            {!secrets.some(isWanted) && <Empty>No secret matches.</Empty>}
            <table className="stacking" hidden={!secrets.some(isWanted)}>
              <thead>
                <tr>
                  <th>Rule</th>
                  <th>First seen in</th>
                  <th>Placeholder</th>
                  <th>When</th>
                </tr>
              </thead>
              <tbody>
                {secrets
                  .filter(isWanted)
                  .map(({ placeholder, further, ruleId, source: where, firstSeen, allowed, grants }) => (
                    <tr key={placeholder}>
                      <td>{ruleId}</td>
                      <td>{where}</td>
                      <td>
                        <code>{placeholder}</code> {further.length > 0 && `and ${count(further.length, 'more line')} `}
                        {allowed && <Badge tone="warn">allowed</Badge>}{' '}
                        {grants.length > 0 && <Badge tone="warn">granted to {grants.join(', ')}</Badge>}
                      </td>
                      <td>
                        <Time at={firstSeen} />
                      </td>
                    </tr>
                  ))}
              </tbody>
            </table>
          </>
        )
      }
    </Load>
  );
}

export function Autopilot({ project }: { project: string }) {
  return (
    <Load view="autopilot" query={{ project }}>
      {(runs) => (
        <>
          {runs.length === 0 && (
            <Empty>
              Autopilot has not run here. <code>/carryon:autopilot SPEC</code> starts it.
            </Empty>
          )}
          {runs.map(({ id, branch, worktree, state, reason = state.replace('-', ' '), markdown }, index) => (
            <details key={id} className="card" open={index === 0}>
              <summary>
                <Time at={id} /> on {branch}{' '}
                <Badge tone={reason === 'done' || state === 'running' ? 'good' : 'warn'}>{reason}</Badge>
              </summary>
              <Markdown text={markdown} scope={`run${index}`} />
              {state === 'cut-off' && (
                <p className="facts">
                  Or from a terminal in {worktree}: <Command text="carryon autopilot resume" />
                </p>
              )}
            </details>
          ))}
        </>
      )}
    </Load>
  );
}
