import type { ManualFix, Report, ResourceName, RuleContext } from '../../rule-api.js';
import {
  advise,
  argocdApp,
  automationOf,
  defineRule,
  distinctBy,
  facts,
  fieldOf,
  isOperationRunning,
  noted,
  resourceKey,
} from '../../rule-api.js';
import { operationEvidence, terminateFix } from './shared/hooks.js';
import { type PruneRisk, pruneRisks } from './shared/prune-risks.js';

interface Names {
  workloads: string;
  objects: string;
}

/** The first that applies stands in place of the command to prune. */
const INSTEAD: [PruneRisk['type'], (names: Names) => { title: string; text: string }][] = [
  [
    'needed',
    ({ workloads, objects }) => ({
      title: `Put ${objects} back in Git`,
      text: `Do not prune: the pods of ${workloads} need it to start. If the removal was meant, first remove what refers to it.`,
    }),
  ],
  [
    'still-serves',
    ({ workloads, objects }) => ({
      title: 'Do not prune yet',
      text: `The pods of ${objects} still work, while those of ${workloads} are not all ready. Diagnose again once they are.`,
    }),
  ],
  [
    'on-delete',
    ({ workloads, objects }) => ({
      title: `Delete the pods of ${workloads}, one at a time`,
      text: `They still use ${objects}, and with \`updateStrategy: OnDelete\` nothing replaces them. Do not prune before that.`,
    }),
  ],
  [
    'old-pods',
    ({ workloads, objects }) => ({
      title: 'Do not prune yet',
      text: `Pods of ${workloads} still use ${objects}, and could not start again after a prune. Diagnose again once they are gone.`,
    }),
  ],
];

function namesIn(risks: PruneRisk[], type: PruneRisk['type']): Names | undefined {
  const own = risks.filter((risk) => risk.type === type);
  if (own.length === 0) return undefined;
  const names = (objects: ResourceName[]): string => facts.namesOf(distinctBy(objects, resourceKey));
  return {
    workloads: names(own.map(({ workload }) => workload)),
    objects: names(own.map(({ object }) => object)),
  };
}

const TAKES_ALONG: Record<string, string> = {
  PersistentVolumeClaim: 'The data of a PersistentVolumeClaim goes with it.',
  Namespace: 'All that is in a namespace goes with it.',
  CustomResourceDefinition: 'All objects of its kind go with a CustomResourceDefinition.',
};

async function fixFor(context: RuleContext, pruning: ResourceName[], mustConfirm: boolean): Promise<ManualFix> {
  const { app } = context;
  const risks = await pruneRisks(context, pruning);
  for (const [type, advice] of INSTEAD) {
    const names = namesIn(risks, type);
    if (names) return advise(advice(names));
  }
  const unsynced = namesIn(risks, 'unsynced');
  const isKept = automationOf(app)?.prune && facts.lastSyncIsCurrent(app) && !mustConfirm;
  const sentences = [
    unsynced && `First check that in Git, ${unsynced.workloads} can do without ${unsynced.objects}.`,
    'Pruning deletes them for good.',
    ...Object.entries(TAKES_ALONG).map(([kind, warning]) => pruning.some((each) => each.kind === kind) && warning),
    isKept && 'Automated prune has skipped them, as it does with `Prune=false`.',
    'If they should stay, put them back in Git. If another tool creates them, annotate them `argocd.argoproj.io/compare-options: IgnoreExtraneous`.',
  ];
  return advise({
    title: 'Prune, if they should be gone',
    text: sentences.filter(Boolean).join(' '),
    command: mustConfirm
      ? argocdApp(context, 'confirm-deletion')
      : argocdApp(context, 'sync', '--prune', '--preview-changes'),
  });
}

/** A sync keeps to its revision, so it would also prune what a later commit has put back. */
function outdatedSync(context: RuleContext): Report {
  return {
    key: 'prune',
    severity: 'waiting',
    cause: 'The sync of an earlier revision waits for someone to confirm a prune, and holds up what Git has now.',
    evidence: operationEvidence(context),
    fixes: terminateFix(context, 'Do not confirm: that sync would also delete what is back in Git by now.'),
  };
}

export const pruneNeeded = defineRule({
  id: 'sync.prune-needed',
  meta: {
    summary: 'The app is OutOfSync only because of objects that are gone from Git, or a prune waits for confirmation.',
    fix: 'Prune them if they should go, or put them back in Git. Deleting is never a button.',
    seenAs: ['OutOfSync', 'requires pruning', 'Waiting for pruning confirmation'],
    stage: 'pending',
    rank: 1,
    blocksSync: true,
  },
  async check(context) {
    const { app } = context;
    const message = app.status?.operationState?.message;
    const pruning = facts.objectsToPrune(app);
    const mustConfirm = isOperationRunning(app) && /prun\w+ confirmation|requires? confirmation/i.test(message ?? '');
    if (mustConfirm && !facts.lastSyncIsCurrent(app)) return [outdatedSync(context)];
    const isRefused = facts.hasFailedNow(app) && /requires? pruning/.test(message ?? '') && facts.isOutOfSync(app);
    const isAllThatDiffers =
      facts.isOutOfSync(app) &&
      !isOperationRunning(app) &&
      pruning.length > 0 &&
      facts.objectsToApply(app).length === 0;
    if (!mustConfirm && !isRefused && !isAllThatDiffers) return [];
    const names = facts.namesOf(pruning) || /confirmation of (\S+)/.exec(message ?? '')?.[1] || 'some objects';
    return [
      {
        key: 'prune',
        severity: 'waiting',
        cause: mustConfirm
          ? `The sync waits for someone to confirm that it may prune ${names}.`
          : `The app is OutOfSync only because of objects that are gone from Git and have not been pruned: ${names}.`,
        evidence: [
          ...(mustConfirm || isRefused ? operationEvidence(context) : []),
          noted(fieldOf(app, 'status.resources'), `awaits pruning: ${facts.namesOf(pruning, 10) || names}`),
        ],
        fixes: [await fixFor(context, pruning, mustConfirm)],
      },
    ];
  },
});
