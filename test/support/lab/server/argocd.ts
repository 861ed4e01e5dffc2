import { join } from 'node:path';
import { pod } from '../client/manifests.js';
import type { Kube } from '../kube.js';
import { freePort, isListening, LOOPBACK } from '../net.js';
import { flags } from '../run.js';
import { ALERTS_LABEL, ARGO_NAMESPACE, WATCHED_PREFIX } from '../state.js';
import { controllersReady } from './cluster.js';
import type { Host } from './host.js';

const POD_SUFFIXES = {
  'argocd-application-controller': '0',
  'argocd-applicationset-controller': '6d8f7c9b54-x2k7p',
  'argocd-notifications-controller': '7b5c6d8f49-m4q9z',
  'argocd-redis': '5f9d7b6c84-t8w2n',
  'argocd-repo-server': '8c6b5d7f94-r5j8v',
  'argocd-server': '9b7d6c5f48-h6n4s',
};
type Component = keyof typeof POD_SUFFIXES;

/** Starts Argo CD's five components and their cache, and gives the port of argocd-server. */
export async function startArgo(host: Host, kube: Kube): Promise<number> {
  const address = async () => `${LOOPBACK}:${await freePort()}`;
  const [redisPort, repoPort, serverPort] = [await freePort(), await freePort(), await freePort()];
  const [controllerPort, setPort, notificationsPort] = [await freePort(), await freePort(), await freePort()];
  const redis = `${LOOPBACK}:${redisPort}`;
  const repoServer = `${LOOPBACK}:${repoPort}`;
  const watched = `${WATCHED_PREFIX}*`;
  const start = (name: Component, settings: Parameters<typeof flags>[0], binary: string = name) =>
    host.start(name, ['argocd', ...flags(settings)], {
      ARGOCD_BINARY_NAME: binary,
      KUBECONFIG: kube.cluster.kubeconfig,
      ARGOCD_FAKE_IN_CLUSTER: 'true',
      ARGOCD_GPG_ENABLED: 'false',
      ARGOCD_CLUSTER_CACHE_EVENTS_PROCESSING_INTERVAL: process.env.ARGOCD_CACHE_LAG,
      ARGOCD_TLS_DATA_PATH: host.folder('argocd', 'tls'),
      ARGOCD_SSH_DATA_PATH: host.folder('argocd', 'ssh'),
      ARGOCD_PLUGINSOCKFILEPATH: host.folder('argocd', 'plugins'),
      ARGOCD_ASK_PASS_SOCK: join(host.folder('argocd'), 'ask.sock'),
    });
  const listening = (name: Component, port: number) => host.ready(name, () => isListening(port));

  host.start('argocd-redis', ['valkey-server', '--bind', LOOPBACK, '--port', String(redisPort), '--save', '']);
  const loopback = { address: LOOPBACK, 'metrics-address': LOOPBACK };
  start('argocd-repo-server', {
    ...loopback,
    port: repoPort,
    'metrics-port': await freePort(),
    redis,
    parallelismlimit: 8,
  });
  const clients = { 'repo-server': repoServer, redis, 'application-namespaces': watched };
  start('argocd-server', {
    ...loopback,
    ...clients,
    port: serverPort,
    'metrics-port': await freePort(),
    insecure: true,
  });
  start('argocd-application-controller', { ...clients, 'metrics-port': controllerPort });
  start('argocd-applicationset-controller', {
    'argocd-repo-server': repoServer,
    'applicationset-namespaces': watched,
    'enable-scm-providers': false,
    'enable-progressive-syncs': true,
    'preserved-labels': ALERTS_LABEL,
    'metrics-addr': `${LOOPBACK}:${setPort}`,
    'probe-addr': await address(),
    'webhook-addr': await address(),
  });
  start(
    'argocd-notifications-controller',
    {
      'argocd-repo-server': repoServer,
      'application-namespaces': watched,
      'app-label-selector': ALERTS_LABEL,
      'metrics-port': notificationsPort,
      // A bot that is down on purpose must not hold up the alerts of other tests.
      'processors-count': 4,
    },
    'argocd-notifications',
  );
  await Promise.all([
    listening('argocd-redis', redisPort),
    listening('argocd-repo-server', repoPort),
    listening('argocd-server', serverPort),
    listening('argocd-application-controller', controllerPort),
    listening('argocd-applicationset-controller', setPort),
    listening('argocd-notifications-controller', notificationsPort),
  ]);
  return serverPort;
}

/** Gives each component the Pod that it has in a real installation, with the process's own log. */
export async function createArgoPods(host: Host, kube: Kube, version: string): Promise<void> {
  await controllersReady(host, kube, ARGO_NAMESPACE);
  const pods = Object.entries(POD_SUFFIXES).map(([name, suffix]) =>
    pod(name, {
      image: name === 'argocd-redis' ? 'valkey/valkey:9' : `registry.example.com/argoproj/argocd:v${version}`,
      behave: { logsOfProcess: name },
      container: name === 'argocd-redis' ? { name: 'redis' } : {},
      metadata: { name: `${name}-${suffix}`, namespace: ARGO_NAMESPACE, labels: { 'app.kubernetes.io/name': name } },
    }),
  );
  await Promise.all(pods.map((object) => kube.create(object)));
}
