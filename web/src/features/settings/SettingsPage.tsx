import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { LogOut } from 'lucide-react';
import { hasProjects } from '@/api/parts';
import { isAtLeast, signOut, useMe, useRole } from '@/api/session';
import { setDefaultModel, settingsQuery } from '@/api/settings';
import { settingsLayer } from '@/api/tools';
import { useStored } from '@/lib/stored';
import { theme, THEMES } from '@/lib/theme';
import { settingsTabs, toOrganization, toSettings } from '@/shared/links';
import { ModelPicker } from '@/shared/ModelPicker';
import { NotFound } from '@/shared/PageState';
import { LayerTools } from '@/shared/Tools';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Choice } from '@/ui/Choice';
import { Page, PageBody } from '@/ui/Page';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { Tabs } from '@/ui/Tabs';
import { Account } from './Account';
import { Boundary } from './Boundary';
import { MediaModels } from './MediaModels';
import { Import } from './Import';
import { Modes } from './Modes';
import { Notifications } from './Notifications';
import { PersonalMemory } from './PersonalMemory';
import { Providers } from './Providers';
import { Publishing } from './Publishing';
import { Trash } from './Trash';
import { WebSearch } from './WebSearch';

export function SettingsPage() {
  const leave = useAction(signOut);
  const { tab } = useParams({ from: '/shell/settings/{-$tab}' });
  const me = useMe();
  const tabs = settingsTabs(me);
  if (!tabs.some(({ id }) => id === tab)) return <NotFound what="page" />;
  return (
    <Page
      title="Settings"
      actions={
        <Button look="quiet" icon={LogOut} onClick={() => leave.mutate()}>
          Sign out
        </Button>
      }
    >
      <Tabs tabs={tabs} link={toSettings} />
      <PageBody key={tab}>
        {!tab && (
          <>
            <General />
            {isAtLeast(me, 'admin') && <Providers />}
            {isAtLeast(me, 'admin') && <WebSearch />}
            {me.ownsInstall && <Boundary />}
          </>
        )}
        {tab === 'tools' && (
          <Section
            title="Tool defaults"
            lead={`Every chat starts from these. Its ${hasProjects() ? 'project or ' : ''}agent, then its mode, then the chat itself can each make exceptions.`}
          >
            <LayerTools layer={settingsLayer} />
          </Section>
        )}
        {tab === 'modes' && <Modes />}
        {tab === 'media' && <MediaModels />}
        {tab === 'memory' && <PersonalMemory />}
        {tab === 'notifications' && <Notifications />}
        {tab === 'publishing' && <Publishing />}
        {tab === 'import' && <Import />}
        {tab === 'trash' && <Trash />}
        {tab === 'account' && <Account />}
      </PageBody>
    </Page>
  );
}

function General() {
  const settings = useQuery(settingsQuery);
  const setModel = useAction(setDefaultModel);
  const isAdmin = useRole('admin');
  const { alone } = useMe();
  const chosenTheme = useStored(theme);
  return (
    <Section title="General">
      <Card>
        <Loaded query={settings}>
          {({ model, modelFixed }) => (
            <CardRow
              title="Default model"
              detail={
                modelFixed
                  ? 'Set in the server’s configuration.'
                  : `Used unless a chat, its mode or its agent picks another.${isAdmin ? '' : ' An admin sets it.'}`
              }
            >
              <ModelPicker
                label="Default model"
                value={model}
                disabled={modelFixed || !isAdmin}
                onChange={setModel.mutate}
              />
            </CardRow>
          )}
        </Loaded>
        <CardRow title="Theme" detail="For this browser.">
          <Choice
            label="Theme"
            options={THEMES}
            value={chosenTheme}
            onChange={theme.set}
            className="grid-cols-3 *:min-h-8"
          />
        </CardRow>
        <CardRow title="Usage" detail="What models have cost, budgets and prices.">
          <Link to="/usage" className="link">
            See usage
          </Link>
        </CardRow>
        {alone && (
          <CardRow title="People" detail="Only you use this server.">
            <Link {...toOrganization('invitations')} className="link">
              Invite people
            </Link>
          </CardRow>
        )}
        {alone && (
          <CardRow title="Feedback" detail="Bugs and gaps that agents have reported.">
            <Link {...toOrganization('feedback')} className="link">
              Read the feedback
            </Link>
          </CardRow>
        )}
      </Card>
    </Section>
  );
}
