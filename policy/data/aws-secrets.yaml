# Written by tools/aws_secrets.py from botocore 1.45.8.
account-access-runtime: get-role-credentials
acm: export-certificate
amplify: create-app create-branch delete-app delete-branch get-app get-branch list-apps
  list-branches update-app update-branch
amplifybackend: get-backend-auth
amplifygen3: get-api-key get-deployment get-integration-configuration list-environment-variables
  list-integration-configurations list-integration-types
amplifyuibuilder: exchange-code-for-token refresh-token
apigateway: get-api-key get-api-keys
appmesh: create-virtual-gateway create-virtual-node delete-virtual-gateway delete-virtual-node
  describe-virtual-gateway describe-virtual-node update-virtual-gateway update-virtual-node
appmonetization: create-billing-portal-session create-subscription-checkout-session
apprunner: create-service delete-service describe-service pause-service resume-service
  update-service
appstream: create-directory-config describe-directory-configs update-directory-config
appsync: get-graphql-api-environment-variables put-graphql-api-environment-variables
athena: create-presigned-notebook-url get-session-endpoint
autoscaling: describe-launch-configurations
backup-external: create-appliance get-activation-credentials
batch: describe-job-definitions describe-jobs
bedrock: get-automated-reasoning-policy-build-workflow-result-assets
  start-trusted-access-program-account-application
  start-trusted-access-program-organization-application
  start-trusted-access-program-project-application
bedrock-agent: create-flow create-flow-version create-knowledge-base create-prompt
  create-prompt-version get-flow get-flow-version get-knowledge-base get-prompt update-flow
  update-knowledge-base update-prompt
bedrock-agentcore: get-resource-api-key get-resource-oauth2-token get-resource-payment-token
  get-workload-access-token get-workload-access-token-for-jwt get-workload-access-token-for-user-id
  process-payment
bedrock-agentcore-control: create-harness delete-harness get-agent-runtime get-harness
  update-harness
chime: create-bot get-bot list-bots regenerate-security-token update-bot
chime-sdk-identity: describe-app-instance-user-endpoint
chime-sdk-meetings: batch-create-attendee create-attendee create-meeting-with-attendees get-attendee
  list-attendees update-attendee-capabilities
cleanroomsml: get-trained-model get-trained-model-inference-job
cloudhsmv2: create-cluster delete-cluster describe-clusters modify-cluster
cloudwatchomni: get-space-credentials-for-organization get-space-data-access
codeartifact: get-authorization-token
codebuild: batch-get-build-batches batch-get-builds batch-get-projects batch-get-sandboxes
  create-project create-webhook retry-build retry-build-batch start-build start-build-batch
  start-sandbox stop-build stop-build-batch stop-sandbox update-project update-webhook
codecatalyst: create-access-token start-dev-environment-session
codepipeline: create-pipeline get-job-details get-pipeline get-third-party-job-details poll-for-jobs
  update-pipeline
cognito-identity: get-credentials-for-identity get-open-id-token
  get-open-id-token-for-developer-identity
cognito-idp: add-user-pool-client-secret admin-initiate-auth admin-respond-to-auth-challenge
  create-user-pool-client describe-identity-provider describe-user-pool-client get-client-token
  get-derived-token get-tokens-from-refresh-token initiate-auth list-user-pool-client-secrets
  respond-to-auth-challenge update-user-pool-client
cognito-sync: list-records
connect: get-federation-token start-web-rtc-contact
connecthealth: get-patient-insights-job
connectparticipant: create-participant-connection
continuum: batch-get-pentest-findings
credentialbroker: get-api-key get-o-auth-token start-o-auth-session
dataexchange: create-job get-asset get-job list-jobs list-revision-assets update-asset
datasync: describe-location-fsx-ontap describe-location-fsx-open-zfs
datazone: create-connection get-connection get-environment-credentials list-connections
  update-connection
deadline: assume-fleet-role-for-read assume-fleet-role-for-worker assume-queue-role-for-read
  assume-queue-role-for-user assume-queue-role-for-worker
devicefarm: create-project get-project get-run list-projects list-runs schedule-run stop-run
  update-project
devops-agent: associate-service update-association
directconnect: allocate-private-virtual-interface allocate-public-virtual-interface
  allocate-transit-virtual-interface associate-virtual-interface create-bgp-peer
  create-private-virtual-interface create-public-virtual-interface create-transit-virtual-interface
  delete-bgp-peer describe-virtual-interfaces update-virtual-interface-attributes
dms: create-endpoint delete-endpoint describe-endpoints modify-endpoint
ds: describe-directories
ec2: attach-verified-access-trust-provider create-key-pair create-launch-template-version
  create-verified-access-trust-provider create-vpn-connection delete-verified-access-trust-provider
  describe-instance-attribute describe-launch-template-versions describe-spot-fleet-requests
  describe-spot-instance-requests describe-verified-access-trust-providers describe-vpn-connections
  detach-verified-access-trust-provider export-verified-access-instance-client-configuration
  get-launch-template-data get-password-data modify-verified-access-trust-provider
  modify-vpn-connection modify-vpn-connection-options modify-vpn-tunnel-certificate
  modify-vpn-tunnel-options request-spot-instances
ecr: get-authorization-token
ecr-public: get-authorization-token
ecs: create-express-gateway-service delete-express-gateway-service delete-task-definitions
  deregister-task-definition describe-daemon-task-definition describe-express-gateway-service
  describe-task-definition describe-tasks execute-command register-task-definition run-task
  start-task stop-task update-express-gateway-service
efs: create-mount-session
eks-auth: assume-role-for-pod-identity
elasticbeanstalk: describe-configuration-settings
emr: describe-cluster describe-notebook-execution get-cluster-session-credentials
  get-session-endpoint
emr-containers: get-managed-endpoint-session-credentials
emr-serverless: get-session-endpoint
eventbridgev2: describe-event-source
frauddetector: get-event get-event-prediction-metadata
fsx: copy-backup copy-snapshot-and-update-volume create-backup create-file-system
  create-file-system-from-backup create-snapshot create-storage-virtual-machine create-volume
  create-volume-from-backup describe-backups describe-file-systems describe-snapshots
  describe-storage-virtual-machines describe-volumes release-file-system-nfs-v3-locks
  restore-volume-from-snapshot start-misconfigured-state-recovery update-file-system update-snapshot
  update-storage-virtual-machine update-volume
gamelift: create-build get-compute-access get-compute-auth-token get-instance-access
  request-upload-credentials
gameliftstreams: create-stream-session-admin-shell create-stream-url get-stream-session
  get-stream-url start-stream-session
glue: batch-get-jobs get-connection get-connections get-job get-jobs get-session-endpoint
iam: create-access-key create-service-specific-credential create-virtual-mfa-device
  list-virtual-mfa-devices reset-service-specific-credential
invoicing: get-procurement-portal-preference
iot: create-keys-and-certificate create-provisioning-claim create-topic-rule-destination
  get-topic-rule-destination list-topic-rule-destinations
iot-managed-integrations: create-provisioning-profile
iotsecuretunneling: open-tunnel rotate-tunnel-access-token
iotsitewise: describe-pipeline describe-pipeline-execution describe-task
iotwireless: associate-aws-account-with-partner-account
ivs: batch-get-channel create-channel get-channel get-stream-session update-channel
ivs-realtime: create-ingest-configuration create-participant-token create-stage
  get-ingest-configuration update-ingest-configuration
ivschat: create-chat-token
kinesis-video-signaling: get-ice-server-config
kms: decapsulate decrypt derive-shared-secret encapsulate generate-data-key generate-data-key-pair
  generate-random
lakeformation: assume-decorated-role-with-saml get-temporary-data-location-credentials
  get-temporary-glue-function-credentials get-temporary-glue-partition-credentials
  get-temporary-glue-table-credentials
lambda: create-function get-function get-function-configuration list-functions
  list-versions-by-function publish-version update-function-code update-function-configuration
lambda-microvms: create-microvm-auth-token create-microvm-image create-microvm-shell-auth-token
  get-microvm-image-version list-microvm-image-versions update-microvm-image
  update-microvm-image-version
lambda-web: create-web-function-revision get-web-function-revision
lexv2-models: describe-bot-recommendation start-bot-recommendation update-bot-recommendation
license-manager: get-access-token
lightsail: create-bucket-access-key create-container-service create-container-service-deployment
  create-container-service-registry-login get-bucket-access-keys get-container-service-deployments
  get-container-services get-instance-access-details get-relational-database-master-user-password
  update-container-service
marketplace-agreement: get-agreement-entitlements
mediaconvert: create-job create-job-template create-preset get-job get-job-template
  get-jobs-query-results get-preset list-job-templates list-jobs list-presets search-jobs
  update-job-template update-preset
mediapackage: configure-logs create-channel create-origin-endpoint describe-channel
  describe-origin-endpoint list-channels list-origin-endpoints rotate-channel-credentials
  rotate-ingest-endpoint-credentials update-channel update-origin-endpoint
mediapackage-vod: configure-logs create-packaging-group describe-packaging-group
  list-packaging-groups update-packaging-group
mwaa: create-cli-token create-web-login-token
mwaa-serverless: get-workflow
payment-cryptography: export-key
payment-cryptography-data: translate-key-material
pca-connector-scep: create-challenge get-challenge-password
pcs: register-compute-node-group-instance
pipes: describe-pipe
quicksight: describe-asset-bundle-import-job
redshift: get-cluster-credentials get-cluster-credentials-with-iam get-identity-center-auth-token
redshift-serverless: get-credentials
route53domains: transfer-domain-to-another-aws-account
s3api: create-session
s3control: get-data-access
s3files: create-mount-session
sagemaker: batch-describe-model-package describe-ai-recommendation-job describe-algorithm
  describe-app-image-config describe-auto-ml-job describe-auto-ml-job-v2
  describe-data-quality-job-definition describe-hyper-parameter-tuning-job
  describe-inference-component describe-model describe-model-bias-job-definition
  describe-model-explainability-job-definition describe-model-package
  describe-model-quality-job-definition describe-monitoring-schedule describe-optimization-job
  describe-processing-job describe-training-job describe-transform-job list-app-image-configs
  list-candidates-for-auto-ml-job search
secretsmanager: batch-get-secret-value get-random-password get-secret-value
securityagent: batch-get-findings update-integration
securityhub: get-findings
signin: create-bearer-token create-o-auth2-token-with-token-exchange create-oauth2-token
  create-oauth2-token-with-iam
socialmessaging: associate-whatsapp-business-account
ssm: get-access-token
sso: get-role-credentials
sso-oidc: create-token create-token-with-iam register-client
stepfunctions: get-activity-task get-execution-history test-state
sts: assume-role assume-role-with-saml assume-role-with-web-identity assume-root
  get-delegated-access-token get-federation-token get-scoped-credentials get-session-token
  get-web-identity-token
taxsettings: get-tax-registration list-tax-registrations
wafv2: create-api-key list-api-keys
wickr: get-oidc-info get-opentdf-config register-oidc-config register-opentdf-config
workspaces: describe-connection-aliases
