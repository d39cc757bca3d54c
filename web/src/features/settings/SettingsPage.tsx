import { useQuery } from '@tanstack/react-query';
import { LogOut } from 'lucide-react';
import { signOut } from '@/api/session';
import { setDefaultModel, settingsQuery } from '@/api/settings';
import { useStored } from '@/lib/stored';
import { theme, THEMES } from '@/lib/theme';
import { ModelPicker } from '@/shared/ModelPicker';
import { useAction } from '@/shared/useAction';
import { Button } from '@/ui/Button';
import { Choice } from '@/ui/Choice';
import { Page, PageBody } from '@/ui/Page';
import { Card, CardRow, Section } from '@/ui/Section';
import { Loaded } from '@/ui/States';
import { Boundary } from './Boundary';
import { Providers } from './Providers';
import { Trash } from './Trash';

export function SettingsPage() {
  const leave = useAction(signOut);
  return (
    <Page
      title="Settings"
      actions={
        <Button look="quiet" icon={LogOut} onClick={() => leave.mutate()}>
          Sign out
        </Button>
      }
    >
      <PageBody>
        <General />
        <Providers />
        <Boundary />
        <Trash />
      </PageBody>
    </Page>
  );
}

function General() {
  const settings = useQuery(settingsQuery);
  const setModel = useAction(setDefaultModel);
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
                  : 'Used by every chat that has not picked its own.'
              }
            >
              <ModelPicker
                label="Default model"
                value={model}
                disabled={modelFixed}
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
      </Card>
    </Section>
  );
}
