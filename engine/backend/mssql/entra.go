package mssql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	mssqldb "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"
	"github.com/pkg/browser"

	"sqltoai/engine/config"
)

// signInTime is how long a person has to sign in. The sign-in outlives the call that began it, and serves the next.
const signInTime = 15 * time.Minute

// identities maps an identityKey to its *identity, so that all connections to all databases share one sign-in.
// The driver's azuread package signs in anew for each connection, and prints the device code on standard output.
var identities sync.Map

type identityKey struct {
	entra    config.Entra
	host     string
	user     string
	password config.Secret
}

// identity gets the tokens of one Entra ID login.
type identity struct {
	prompt atomic.Pointer[string] // what a person has yet to do

	mu         sync.Mutex // held while a token is fetched
	credential azcore.TokenCredential
	token      azcore.AccessToken
}

func identityOf(server *config.Connection) *identity {
	found, _ := identities.LoadOrStore(identityKey{server.Entra, server.Host, server.User, server.Password}, new(identity))
	return found.(*identity)
}

func entraMethod(server *config.Connection) string {
	return strings.TrimPrefix(server.Entra.Method, "ActiveDirectory")
}

func needsPerson(server *config.Connection) bool {
	method := entraMethod(server)
	return method == "Interactive" || method == "DeviceCode"
}

// pendingPrompt returns what a person has to do to finish a sign-in, if anything.
func pendingPrompt(server *config.Connection) string {
	if prompt := identityOf(server).prompt.Load(); prompt != nil {
		return *prompt
	}
	return ""
}

func entraConnector(settings msdsn.Config, server *config.Connection) (*mssqldb.Connector, error) {
	workflow := byte(mssqldb.FedAuthADALWorkflowPassword)
	switch entraMethod(server) {
	case "ServicePrincipalAccessToken":
		return mssqldb.NewSecurityTokenConnector(settings, func(context.Context) (string, error) { return server.Password.Reveal(), nil })
	case "ManagedIdentity":
		workflow = mssqldb.FedAuthADALWorkflowMSI
	}
	return mssqldb.NewActiveDirectoryTokenConnector(settings, workflow, func(ctx context.Context, resource, authority string) (string, error) {
		return identityOf(server).accessToken(ctx, server, resource, authority)
	})
}

// accessToken returns a token for the resource, from the authority. The server names both.
func (id *identity) accessToken(ctx context.Context, server *config.Connection, resource, authority string) (string, error) {
	id.mu.Lock()
	defer id.mu.Unlock()
	if time.Until(id.token.ExpiresOn) > 5*time.Minute {
		return id.token.Token, nil
	}
	if id.credential == nil {
		credential, err := id.newCredential(server, authority)
		if err != nil {
			return "", err
		}
		id.credential = credential
	}
	if needsPerson(server) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), signInTime)
		defer cancel()
		defer id.prompt.Store(nil)
	}
	token, err := id.credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{strings.TrimSuffix(resource, "/.default") + "/.default"}})
	if err != nil {
		return "", err
	}
	id.token = token
	return token.Token, nil
}

// showPrompt writes to standard error, since standard output may be carrying MCP.
func (id *identity) showPrompt(_ context.Context, code azidentity.DeviceCodeMessage) error {
	id.prompt.Store(&code.Message)
	fmt.Fprintln(os.Stderr, code.Message)
	return nil
}

func (id *identity) newCredential(server *config.Connection, authority string) (azcore.TokenCredential, error) {
	entra, secret := server.Entra, server.Password.Reveal()
	cut := strings.LastIndex(authority, "/") + 1
	options := azcore.ClientOptions{Cloud: cloud.Configuration{ActiveDirectoryAuthorityHost: authority[:cut]}}
	tenant := cmp.Or(entra.TenantID, authority[cut:])
	client, clientTenant, _ := strings.Cut(server.User, "@")
	switch entraMethod(server) {
	case "Default":
		return azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{TenantID: entra.TenantID})
	case "Password":
		if entra.ApplicationClientID == "" {
			return nil, errors.New("this method needs Application Client Id, the application that may ask for passwords")
		}
		return azidentity.NewUsernamePasswordCredential(tenant, entra.ApplicationClientID, server.User, secret, nil)
	case "Interactive":
		browser.Stdout = os.Stderr // what the browser prints must not reach an MCP client
		return azidentity.NewInteractiveBrowserCredential(&azidentity.InteractiveBrowserCredentialOptions{
			ClientOptions: options, TenantID: tenant, ClientID: entra.ApplicationClientID, LoginHint: server.User})
	case "DeviceCode":
		return azidentity.NewDeviceCodeCredential(&azidentity.DeviceCodeCredentialOptions{
			ClientOptions: options, TenantID: tenant, ClientID: entra.ApplicationClientID, UserPrompt: id.showPrompt})
	case "ManagedIdentity":
		var chosen azidentity.ManagedIdentityCredentialOptions
		if entra.ResourceID != "" {
			chosen.ID = azidentity.ResourceID(entra.ResourceID)
		} else if client != "" {
			chosen.ID = azidentity.ClientID(client)
		}
		return azidentity.NewManagedIdentityCredential(&chosen)
	case "ServicePrincipal":
		return servicePrincipal(cmp.Or(clientTenant, tenant), client, secret, entra.ClientCertificate)
	case "AzCli":
		return azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{TenantID: entra.TenantID})
	case "AzureDeveloperCli":
		return azidentity.NewAzureDeveloperCLICredential(&azidentity.AzureDeveloperCLICredentialOptions{TenantID: entra.TenantID})
	case "Environment":
		return azidentity.NewEnvironmentCredential(nil)
	case "WorkloadIdentity":
		return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
			ClientID: client, TenantID: cmp.Or(clientTenant, entra.TenantID), TokenFilePath: entra.TokenFile})
	}
	return nil, fmt.Errorf("%q is not a known method", entra.Method)
}

// servicePrincipal logs in with a secret, or with a certificate that the secret unlocks.
func servicePrincipal(tenant, client, secret, certificateFile string) (azcore.TokenCredential, error) {
	if certificateFile == "" {
		return azidentity.NewClientSecretCredential(tenant, client, secret, nil)
	}
	data, err := os.ReadFile(certificateFile)
	if err != nil {
		return nil, err
	}
	chain, key, err := azidentity.ParseCertificates(data, []byte(secret))
	if err != nil {
		return nil, err
	}
	return azidentity.NewClientCertificateCredential(tenant, client, chain, key, nil)
}
