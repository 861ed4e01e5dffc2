// What a prune would take away from the workloads that stay.
import type { Pod, PodSpec, ResourceName, RuleContext, Workload, WorkloadTree } from '../../../rule-api.js';
import { entriesOf, facts, resourceKey } from '../../../rule-api.js';

const NEEDED_BY_PODS = ['ConfigMap', 'Secret', 'ServiceAccount', 'PersistentVolumeClaim'];

export interface PruneRisk {
  /**
   * - `needed`: new pods of the workload need the object.
   * - `old-pods`: only those of an unfinished rollout do.
   * - `on-delete`: the same, where nothing replaces them.
   * - `unsynced`: the workload needs it now, and Git has another version of the workload.
   * - `still-serves`: the object has ready pods, and the workload lacks some.
   */
  type: 'needed' | 'old-pods' | 'on-delete' | 'unsynced' | 'still-serves';
  /** Stays. */
  workload: ResourceName;
  /** Would be pruned. */
  object: ResourceName;
}

const pulls = (spec: PodSpec | undefined, { kind, name }: ResourceName): boolean =>
  kind === 'Secret' && entriesOf(spec?.imagePullSecrets).some((each) => each.name === name);

const requires = (spec: PodSpec | undefined, object: ResourceName): boolean =>
  facts.requiredObjects(spec, object.namespace).some((required) => facts.isSameObject(object, required));

const activePods = ({ pods, earlierPods }: WorkloadTree): Pod[] => [...pods, ...earlierPods].filter(facts.isPodActive);

function useOf(tree: WorkloadTree, object: ResourceName): PruneRisk['type'] | undefined {
  const { root, pods } = tree;
  if (root.ref.namespace !== object.namespace) return undefined;
  // A Job or a Pod runs once, so it needs nothing after it has ended.
  const runsOnce = ['Job', 'Pod'].includes(root.ref.kind);
  const template = runsOnce ? undefined : facts.podSpecOf(root.object);
  if (requires(template, object) || pulls(template, object)) return 'needed';
  // A pull Secret that no template names comes from the ServiceAccount, so the next pod gets it too.
  if (!runsOnce && pods.length > 0 && pods.every(({ spec }) => pulls(spec, object))) return 'needed';
  if (!activePods(tree).some(({ spec }) => requires(spec, object) || pulls(spec, object))) return undefined;
  return (root.object as Workload | undefined)?.spec?.updateStrategy?.type === 'OnDelete' ? 'on-delete' : 'old-pods';
}

const keepsRunning = ({ root }: WorkloadTree): boolean => root.ref.group !== 'batch' && root.ref.kind !== 'Pod';

/** After a rename, the workload that awaits pruning may be the only one that works. */
function stillServing(going: WorkloadTree[], staying: WorkloadTree[]): PruneRisk[] {
  const serving = going.filter((tree) => keepsRunning(tree) && activePods(tree).some(facts.isPodReady));
  const lacking = staying.filter(
    (tree) => keepsRunning(tree) && tree.root.object && facts.isIncomplete(tree.root.object),
  );
  return serving.flatMap(({ root: { ref: object } }) =>
    lacking.map(({ root }): PruneRisk => ({ type: 'still-serves', workload: root.ref, object })),
  );
}

export async function pruneRisks(context: RuleContext, pruning: ResourceName[]): Promise<PruneRisk[]> {
  const concernsPods = (object: ResourceName): boolean =>
    NEEDED_BY_PODS.includes(object.kind ?? '') || facts.roleOf(object) === 'workload' || facts.isRollout(object);
  if (!pruning.some(concernsPods)) return [];
  const pruned = new Set(pruning.map(resourceKey));
  const unsynced = new Set(facts.objectsToApply(context.app).map(resourceKey));
  const trees = await facts.everyWorkloadTree(context);
  const going = trees.filter(({ root }) => pruned.has(resourceKey(root.ref)));
  const staying = trees.filter((tree) => !going.includes(tree));
  const risks = stillServing(going, staying);
  for (const tree of staying) {
    const workload = tree.root.ref;
    for (const object of pruning) {
      const type = useOf(tree, object);
      if (type) risks.push({ type: unsynced.has(resourceKey(workload)) ? 'unsynced' : type, workload, object });
    }
  }
  return risks;
}
