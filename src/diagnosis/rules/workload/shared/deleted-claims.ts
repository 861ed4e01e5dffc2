// Claims whose deletion waits for their pods. A deletion cannot be called off, but the volumes can be kept.
import type { ManualFix, Report, RuleContext } from '../../../rule-api.js';
import { advise, changeInGit, code, facts, kubectlAtDestination, listOf, noted } from '../../../rule-api.js';
import { workloadName } from './names.js';
import type { UnboundClaim } from './unbound-pvcs.js';

const MOST_QUOTED = 3;

export const isBeingDeleted = ({ claim }: UnboundClaim): boolean => claim?.metadata.deletionTimestamp !== undefined;

/** Each step covers every claim, as one pod may hold several. */
function keepVolumes(context: RuleContext, claims: UnboundClaim[]): ManualFix[] {
  const bound = claims.flatMap(({ ref, claim }) => {
    const volume = claim?.spec?.volumeName;
    return volume ? [{ name: ref.name, volume }] : [];
  });
  if (bound.length === 0)
    return [advise({ title: 'Delete the pods that hold it up', text: 'No volume is bound, so no data goes.' })];
  const volumes = bound.map(({ volume }) => volume);
  const patch = (spec: object): string =>
    kubectlAtDestination(context, 'patch', 'persistentvolume', ...volumes, '-p', JSON.stringify({ spec }));
  return [
    advise({
      title: `First, keep ${volumes.length > 1 ? 'volumes' : 'volume'} ${listOf(volumes.map(code), 2)}`,
      text: 'A claim goes when its last pod stops, even if it is back in Git, and can take its volume and the data with it.',
      command: patch({ persistentVolumeReclaimPolicy: 'Retain' }),
    }),
    changeInGit(context, {
      title: 'Second, have each claim in Git, with the name of its volume',
      text: 'Without that name, a claim comes back with a new, empty volume.',
      snippet: bound.map(({ name, volume }) => `# ${name}\nspec:\n  volumeName: ${volume}`).join('\n'),
    }),
    advise({
      title: 'Third, delete the pods that use the claims, and free the volumes',
      text: 'Run this once each volume is `Released`, and then sync the app.',
      command: patch({ claimRef: { uid: null, resourceVersion: null } }),
    }),
  ];
}

export function deletedClaimsReport(context: RuleContext, key: string, claims: UnboundClaim[]): Report {
  const problems = claims.flatMap(({ waitingPods }) => waitingPods ?? []);
  const [waiting] = problems;
  const effect = waiting ? `, so the pods of ${workloadName(waiting.tree.root)} cannot start` : '';
  const deletions = claims
    .slice(0, MOST_QUOTED)
    .map(({ ref, claim }) =>
      noted(`${ref.kind} ${ref.name}, metadata.deletionTimestamp`, claim?.metadata.deletionTimestamp ?? ''),
    );
  return {
    key,
    since: claims[0]?.claim?.metadata.deletionTimestamp,
    severity: 'problem',
    cause: `${facts.namesOf(claims.map(({ ref }) => ref))} ${claims.length > 1 ? 'are' : 'is'} being deleted${effect}.`,
    evidence: [...(waiting?.evidence ?? []), ...deletions],
    fixes: keepVolumes(context, claims),
    problems,
    explains: ['sync.prune-needed', ...(waiting?.type === 'unscheduled' ? ['workload.unschedulable'] : [])],
  };
}
