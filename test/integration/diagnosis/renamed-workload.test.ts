import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { GitRepo } from '../../support/git-repo.js';
import { BAD_TAG, diagnoseRelease, image } from './release.js';

function files({ name = 'web', container = 'app', tag = '1.4', page = '20' }) {
  const labels = { app: name };
  const containers = [{ name: container, image: image(tag) }];
  const template = { metadata: { labels }, spec: { containers } };
  const manifest = (apiVersion: string, kind: string, own: string, rest: object) =>
    stringify({ apiVersion, kind, metadata: { name: own }, ...rest }, { aliasDuplicateObjects: false });
  return {
    'apps/shop/web.yaml': manifest('apps/v1', 'Deployment', name, {
      spec: { selector: { matchLabels: labels }, template },
    }),
    'apps/shop/service.yaml': manifest('v1', 'Service', 'shop', { spec: { selector: labels } }),
    'apps/shop/settings.yaml': manifest('v1', 'ConfigMap', 'settings', { data: { page } }),
  };
}

test.for(['app', 'server'])(
  'a renamed Deployment with a bad image, whose container was called %s, is undone whole, with its Service and nothing else',
  async (container) => {
    const repo = new GitRepo();
    const synced = [repo.commit(files({ container })), repo.commit(files({ name: 'web-v2', tag: '2.0', page: '50' }))];
    const { culprit, patch } = await diagnoseRelease(repo, { synced, fails: { ...BAD_TAG, workloads: ['web-v2'] } });

    expect(culprit).toMatchObject({ commit: synced[1], field: 'image', before: image('1.4') });
    const restored = patch?.match(/^\+(?!\+).*/gm)?.map((line) => line.slice(1).trim().replace(/^- /, ''));
    expect(restored?.filter((line) => line === 'app: web')).toHaveLength(3);
    expect(restored).toEqual(expect.arrayContaining(['name: web', `image: ${image('1.4')}`]));
    expect(patch).not.toContain('page');
  },
);
