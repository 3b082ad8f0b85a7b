import { Link } from 'wouter';
import { Load } from './data.tsx';
import { Badge, cost, count, Empty, Problems, Rows, Time, to } from './parts.tsx';

const WRITTEN = {
  checkpoint: 'saved on the way',
  compaction: 'saved at a compaction',
  clear: 'saved at /clear',
  exit: 'saved at exit',
  crash: 'recovered after a crash',
  request: 'handed off on request',
  shared: 'shared in the repository',
};

export function Handoffs({ project }: { project: string }) {
  return (
    <Load view="handoffs" query={{ project }}>
      {({ chains, problems }) => (
        <>
          <Problems problems={problems} />
          {chains.length === 0 && (
            <Empty>No handoff yet. One is written when a session with carryon is compacted, cleared or closed.</Empty>
          )}
          <Rows items={chains}>
            {(chain) => (
              <li key={chain[0]?.sessionId}>
                <ol className="chain">
                  {chain.map(({ sessionId, title, at, reason, branch, filesInPatch, received }) => (
                    <li key={sessionId}>
                      {reason === 'shared' ? (
                        <strong>{title}</strong>
                      ) : (
                        <Link href={to.session(sessionId)}>{title || sessionId}</Link>
                      )}
                      <Time at={at} />
                      <p className="facts">
                        <Badge tone={reason === 'crash' && 'warn'}>{WRITTEN[reason]}</Badge>
                        {branch && <span>{branch}</span>}
                        {filesInPatch > 0 && <span>{count(filesInPatch, 'uncommitted file')}</span>}
                        {received && (
                          <Link href={to.injections(sessionId)}>began with a baton of {cost(received.bytes)}</Link>
                        )}
                      </p>
                    </li>
                  ))}
                </ol>
              </li>
            )}
          </Rows>
        </>
      )}
    </Load>
  );
}
