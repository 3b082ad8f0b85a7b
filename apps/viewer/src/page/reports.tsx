import { type Data, Load } from './data.tsx';
import { Markdown } from './markdown.tsx';
import { Badge, Choice, count, Empty, Time, useQuery } from './parts.tsx';

type Secret = Data<'shield'>[number];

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
            <p>{count(secrets.length, 'secret')} masked. The values stay in the vault, and never reach this page.</p>
            <div className="filters">
              <Choice name="rule" label="Rule" choices={counted(secrets.map((each) => each.ruleId))} />
              <Choice name="source" label="First seen in" choices={counted(secrets.map((each) => each.source))} />
            </div>
            <table>
              <thead>
                <tr>
                  <th>Rule</th>
                  <th>First seen in</th>
                  <th>Placeholder</th>
                  <th>When</th>
                </tr>
              </thead>
              <tbody>
                {secrets.filter(isWanted).map(({ placeholder, ruleId, source: where, firstSeen, allowed, grants }) => (
                  <tr key={placeholder}>
                    <td>{ruleId}</td>
                    <td>{where}</td>
                    <td>
                      <code>{placeholder}</code> {allowed && <Badge tone="warn">allowed</Badge>}{' '}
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
          {runs.map(({ id, branch, reason = 'unfinished', markdown }, index) => (
            <details key={id} className="card" open={index === 0}>
              <summary>
                <Time at={id} /> on {branch} <Badge tone={reason === 'done' ? 'good' : 'warn'}>{reason}</Badge>
              </summary>
              <Markdown text={markdown} />
            </details>
          ))}
        </>
      )}
    </Load>
  );
}
