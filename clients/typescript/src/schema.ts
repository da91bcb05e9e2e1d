// Generated from the OpenAPI document by `make client-types`. Do not edit.

export interface paths {
    "/v1/access": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Access
         * @description The name, role and workspaces of the key that asks.
         */
        get: operations["get_access"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Store Audit
         * @description The changes that belong to no workspace: keys, and work on the index.
         */
        get: operations["list_store_audit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/check": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Check
         * @description Test that the index agrees with the ledger, and with `repair` make it agree.
         */
        post: operations["check"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/compact": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Compact
         * @description Give the embedded index an HNSW graph, and clear deleted points from its files.
         */
        post: operations["compact"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Jobs
         * @description Newest first.
         */
        get: operations["list_jobs"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs/{job_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Job
         * @description A job reads `succeeded` only once its memories can be retrieved.
         */
        get: operations["get_job"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs/{job_id}/cancel": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Cancel Job
         * @description Stop the parts that haven't finished. What the others learned stands.
         */
        post: operations["cancel_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs/{job_id}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Retry Job
         * @description Run the failed and cancelled parts again.
         */
        post: operations["retry_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/jobs/{job_id}/revert": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Revert Job
         * @description Take back all that a job taught. The answer is a new job, which does that.
         */
        post: operations["revert_job"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keys": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Keys */
        get: operations["list_keys"];
        put?: never;
        /**
         * Create Key
         * @description From the first key on, every request needs one.
         */
        post: operations["create_key"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/keys/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Revoke Key
         * @description Other gateways refuse it within two seconds.
         */
        delete: operations["revoke_key"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/reindex": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Reindex
         * @description Rebuild the index from the ledger, in the store and with the model that are now set.
         */
        post: operations["reindex"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Workspaces */
        get: operations["list_workspaces"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Workspace */
        get: operations["get_workspace"];
        put?: never;
        post?: never;
        /**
         * Erase Workspace
         * @description Erase a workspace and everything in it.
         */
        delete: operations["erase_workspace"];
        options?: never;
        head?: never;
        /**
         * Edit Workspace
         * @description Set `single_user`, `review` or the holdout. A new holdout starts a new experiment.
         */
        patch: operations["edit_workspace"];
        trace?: never;
    };
    "/v1/workspaces/{workspace}/audit": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Audit
         * @description Who changed what, when and why. Newest first.
         */
        get: operations["list_audit"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/check": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Check Call
         * @description Ask whether a call that is about to be made is likely to go wrong.
         */
        post: operations["check_call"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/conversations": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Add Conversation
         * @description Store a conversation's new messages, and queue them to be learned for its user.
         */
        post: operations["add_conversation"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/export": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Export Workspace
         * @description The workspace as it stood at one moment. ReMe's format holds active memories only.
         *
         *     `markdown` holds the lessons, playbooks, rules and guides as anyone would be served them, and
         *     `skills` is a zip with an Agent Skill for each playbook.
         */
        get: operations["export_workspace"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/impact": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Impact
         * @description Whether the runs that got memory went better than those that were held out.
         */
        get: operations["get_impact"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/import": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Import Workspace
         * @description Merge in an export, edited Markdown or a file of ReMe's. A broken file changes nothing.
         */
        post: operations["import_workspace"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/ingest": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Ingest
         * @description Read a file of traces, or a form of several, as `remq ingest` does, and queue its runs.
         */
        post: operations["ingest"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/memories": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Memories
         * @description Newest first.
         */
        get: operations["list_memories"];
        put?: never;
        /**
         * Add Memories
         * @description Write memories directly. One that repeats a stored memory strengthens it.
         */
        post: operations["add_memories"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/memories/{memory_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Memory */
        get: operations["get_memory"];
        put?: never;
        post?: never;
        /**
         * Erase Memory
         * @description Erase a memory, its history, and the note or message that it came from. A run stays.
         */
        delete: operations["erase_memory"];
        options?: never;
        head?: never;
        /**
         * Edit Memory
         * @description Edit, retire or restore a memory. What it said before stays in its history.
         */
        patch: operations["edit_memory"];
        trace?: never;
    };
    "/v1/workspaces/{workspace}/memories/{memory_id}/history": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Memory History
         * @description Oldest first.
         */
        get: operations["memory_history"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/memories/{memory_id}/lines": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Memory Lines
         * @description A playbook's lines as its runs taught them, each with its evidence. Others have none.
         */
        get: operations["memory_lines"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/memories/{memory_id}/rollback": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Rollback Memory
         * @description Give a memory the words and status of an earlier version, as a new version.
         */
        post: operations["rollback_memory"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/memories/{memory_id}/triggers": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Memory Triggers
         * @description The users' own words that a memory is found by, which no retrieval returns.
         */
        get: operations["memory_triggers"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/outcomes": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Report Outcome
         * @description Say how a run went. A second score replaces the first, and its lessons follow.
         */
        post: operations["report_outcome"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/overview": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Overview
         * @description What it has learned in the last `days`, and which lessons were found to do harm.
         */
        get: operations["get_overview"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/relearn": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Relearn
         * @description Distil the stored sources again, after adding or changing the LLM.
         */
        post: operations["relearn"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/retrieve": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Retrieve
         * @description Lessons, facts about the user and tool guides that bear on a query, as one block.
         */
        post: operations["retrieve"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/retry": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Retry Failed
         * @description Retry every failed job, but for imports, erasures and reverts.
         */
        post: operations["retry_failed"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/review": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Proposals
         * @description The memories and changes that await review, oldest memory first.
         */
        get: operations["list_proposals"];
        put?: never;
        /**
         * Decide Proposals
         * @description Approve, edit or reject. One whose words have changed since it was read goes on waiting.
         */
        post: operations["decide_proposals"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/sources": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Sources
         * @description Newest first, without their content. `memory_id` keeps those behind one memory.
         */
        get: operations["list_sources"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/sources/{source_id}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** Get Source */
        get: operations["get_source"];
        put?: never;
        post?: never;
        /**
         * Erase Source
         * @description Erase a source, its tool calls and all that it taught.
         */
        delete: operations["erase_source"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/stopped-calls": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Stopped Calls
         * @description The calls that checks stopped, newest first.
         */
        get: operations["list_stopped_calls"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tool-calls": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Add Tool Calls
         * @description Record calls. The statistics count them at once; the job embeds their tasks.
         */
        post: operations["add_tool_calls"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tools": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Tools
         * @description By name.
         */
        get: operations["list_tools"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tools/{tool}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get Tool
         * @description A tool's statistics, its guide and its rules.
         */
        get: operations["get_tool"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tools/{tool}/guide": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Update Guide
         * @description Bring a tool's guide and rules up to date now, instead of when that falls due.
         */
        post: operations["update_guide"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tools/{tool}/rules": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Add Rule
         * @description Write a rule for a tool. Checks apply it once the job has succeeded.
         */
        post: operations["add_rule"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tools/{tool}/series": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Tool Series
         * @description How a tool's calls went, by the hour or the day.
         */
        get: operations["tool_series"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/tools/recommend": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Recommend
         * @description Rank tools for a task, by how they did on similar tasks and recently.
         */
        post: operations["recommend"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/trajectories": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        /**
         * Add Trajectories
         * @description Store runs of an agent, in any trace format, and queue them to be distilled into lessons.
         */
        post: operations["add_trajectories"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/users": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * List Users
         * @description Everyone of whom anything is stored. Those with sources come first, oldest first.
         */
        get: operations["list_users"];
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/users/{user}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /**
         * Get User
         * @description A user's profile, and how much is known of them. `history` adds the profile's changes.
         */
        get: operations["get_user"];
        put?: never;
        post?: never;
        /**
         * Erase User
         * @description Erase everything that was sent with this `user`, and all that it taught.
         */
        delete: operations["erase_user"];
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/webhooks": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        /** List Webhooks */
        get: operations["list_webhooks"];
        put?: never;
        /**
         * Create Webhook
         * @description Have the workspace's events sent to an address, signed as Standard Webhooks.
         */
        post: operations["create_webhook"];
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/workspaces/{workspace}/webhooks/{name}": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get?: never;
        put?: never;
        post?: never;
        /**
         * Delete Webhook
         * @description The events that wait for it go too.
         */
        delete: operations["delete_webhook"];
        options?: never;
        head?: never;
        /** Edit Webhook */
        patch: operations["edit_webhook"];
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /**
         * Access
         * @description What the key that a request came with may do.
         */
        Access: {
            /**
             * Name
             * @description The key's. Null if this Remq needs no key.
             */
            name: string | null;
            /**
             * Role
             * @enum {string}
             */
            role: "read" | "write" | "admin";
            /**
             * Workspaces
             * @description Null is every workspace.
             */
            workspaces: string[] | null;
        };
        /** Arm */
        Arm: {
            /** Mean */
            mean: number | null;
            /**
             * Runs
             * @description How many have a score.
             */
            runs: number;
            /**
             * Unreported
             * @description How many more retrieved, and have no score.
             */
            unreported: number;
        };
        /**
         * AuditEntry
         * @description Who changed what, when and why.
         */
        AuditEntry: {
            /**
             * Action
             * @description A stable name, such as `memory.retired`.
             */
            action: string;
            /**
             * Actor
             * @description A key's name, `(no key)`, or `(remq)` for background work.
             */
            actor: string;
            /** Reason */
            reason: string | null;
            /**
             * Target
             * @description The id of the memory, job or source, or a key's name.
             */
            target: string | null;
            /**
             * Time
             * Format: date-time
             */
            time: string;
        };
        /** Bullet */
        Bullet: {
            /**
             * Calls
             * @description Ids of some calls that show it.
             */
            calls: string[];
            /**
             * Id
             * @description Stays the same when the bullet is revised.
             */
            id: string;
            /**
             * Kind
             * @description `advice` is the LLM's. Code writes the others.
             * @enum {string}
             */
            kind: "error" | "finding" | "advice" | "empty" | "useless" | "usage";
            /** Text */
            text: string;
        };
        /** ChangedLine */
        ChangedLine: {
            /**
             * Change
             * @description Counts alone are no change.
             * @enum {string}
             */
            change: "same" | "added" | "removed";
            /**
             * Field
             * @enum {string}
             */
            field: "when_to_use" | "content";
            /** Text */
            text: string;
        };
        /** Check */
        Check: {
            /**
             * Text
             * @description What to give the model in place of the call's result, if any.
             */
            text: string;
            /**
             * Warnings
             * @description None means go ahead.
             */
            warnings: components["schemas"]["RuleWarning"][];
            /**
             * Withheld
             * @description The run is held out, so it gets no warnings.
             */
            withheld: boolean;
        };
        /**
         * Checked
         * @description How the index compared with the ledger, before any repair.
         */
        Checked: {
            /** Agrees */
            readonly agrees: boolean;
            /**
             * Memories
             * @description The active ones, which should each have a point.
             * @default 0
             */
            memories: number;
            /**
             * Missing
             * @description Active memories that have no point.
             * @default 0
             */
            missing: number;
            /**
             * Pending
             * @description Memories that were being written, and not judged.
             * @default 0
             */
            pending: number;
            /**
             * Rebuild Job Id
             * @description If a repair needed a rebuild.
             */
            rebuild_job_id: string | null;
            /**
             * Stale
             * @description Points of another version of their memory.
             * @default 0
             */
            stale: number;
            /**
             * Stray
             * @description Points of no memory at all.
             * @default 0
             */
            stray: number;
        };
        /** CheckRequest */
        CheckRequest: {
            call: components["schemas"]["PlannedCall"];
            /**
             * Messages
             * @description The run so far. Without it, only rules about the arguments apply.
             */
            messages?: components["schemas"]["Message"][] | null;
            /**
             * Preview
             * @description Count as no run: withhold and record nothing.
             * @default false
             */
            preview?: boolean;
            /**
             * Run Id
             * @description That of the run's retrievals, for the holdout.
             */
            run_id?: string | null;
            /** User */
            user?: string | null;
        };
        /**
         * Citation
         * @description The messages of one source that a memory rests on.
         */
        Citation: {
            /**
             * Id
             * @description The source's id.
             */
            id: string;
            /**
             * Job Id
             * @description The job that drew on it.
             */
            job_id: string;
            /**
             * Message Ids
             * @description A message's own `id`, or else its position, counted from 0.
             */
            message_ids: string[];
        };
        /**
         * Condition
         * @description One fact about a call, and one test of it. In a list, one item that passes is enough.
         */
        Condition: {
            /** Above */
            above?: number | null;
            /**
             * Argument
             * @description Such as `id` or `items[].sku`.
             * @default
             */
            argument?: string;
            /** Below */
            below?: number | null;
            /**
             * Fact
             * @enum {string}
             */
            fact: "value" | "type" | "format" | "size" | "command" | "source" | "returned_by" | "returned_as" | "field" | "within" | "comparison" | "called" | "repeat";
            /**
             * Name
             * @description For `field`, the field of the record that the argument names. For `within`, the argument that names the record. For `comparison`, the other quantity.
             * @default
             */
            name?: string;
            /** None Of */
            none_of?: (boolean | number | string)[] | null;
            /** One Of */
            one_of?: (boolean | number | string)[] | null;
        };
        /**
         * Conversation
         * @description A conversation, or its latest turns. Only the messages that are new are learned.
         */
        Conversation: {
            /** Age Seconds */
            age_seconds?: number | null;
            /**
             * Conversation Id
             * @description Its identity, among this user's.
             */
            conversation_id?: string | null;
            /** Messages */
            messages: components["schemas"]["Message"][];
            /**
             * Time
             * @description For messages that have no `time` of their own.
             */
            time?: string | null;
            /**
             * User
             * @description Whose memory it goes into.
             */
            user: string;
        };
        /** CreatedKey */
        CreatedKey: {
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Name */
            name: string;
            /** Requests Per Second */
            requests_per_second: number | null;
            /** Revoked At */
            revoked_at: string | null;
            /**
             * Role
             * @enum {string}
             */
            role: "read" | "write" | "admin";
            /**
             * Secret
             * @description Shown this once: only its hash is stored.
             */
            secret: string;
            /**
             * Workspaces
             * @description Null is every workspace.
             */
            workspaces: string[] | null;
        };
        /** CreatedWebhook */
        CreatedWebhook: {
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Delivered */
            delivered: number;
            /**
             * Dropped
             * @description Events that were given up on.
             */
            dropped: number;
            /** Events */
            events: string[];
            /**
             * Failing Since
             * @description Nothing has been delivered since then.
             */
            failing_since: string | null;
            /**
             * Id
             * @description How logs name it.
             */
            id: string;
            /** Last Delivered At */
            last_delivered_at: string | null;
            /**
             * Last Error
             * @description It stays after the receiver has recovered.
             */
            last_error: string | null;
            /** Last Error At */
            last_error_at: string | null;
            /** Name */
            name: string;
            /**
             * Secret
             * @description Shown this once. The receiver checks signatures with it.
             */
            secret: string;
            /**
             * State
             * @enum {string}
             */
            state: "on" | "failing" | "off";
            /** Url */
            url: string;
            /**
             * Waiting
             * @description Events that have yet to be delivered.
             */
            waiting: number;
        };
        /** Decided */
        Decided: {
            /** Approved */
            approved: string[];
            /**
             * Awaiting Review
             * @description How many still wait in the workspace.
             */
            awaiting_review: number;
            /** Rejected */
            rejected: string[];
            /**
             * Undecided
             * @description These are as they were.
             */
            undecided: components["schemas"]["Undecided"][];
        };
        /** Decision */
        Decision: {
            /**
             * Content
             * @description Likewise.
             */
            content?: string | null;
            /**
             * Decision
             * @enum {string}
             */
            decision: "approve" | "reject";
            /**
             * Id
             * @description The memory's.
             */
            id: string;
            /**
             * Reason
             * @description Kept in the audit log.
             */
            reason?: string | null;
            /**
             * Version
             * @description That of the proposal as it was read.
             */
            version: number;
            /**
             * When To Use
             * @description Approve it with these words instead.
             */
            when_to_use?: string | null;
        };
        /** Decisions */
        Decisions: {
            /** Decisions */
            decisions: components["schemas"]["Decision"][];
        };
        /**
         * ErrorClass
         * @description Failures that read the same once ids, names and numbers are taken out.
         */
        ErrorClass: {
            /** Calls */
            calls: number;
            /** Error */
            error: string;
            /**
             * Examples
             * @description The latest few.
             */
            examples: components["schemas"]["ErrorExample"][];
        };
        /** ErrorExample */
        ErrorExample: {
            /**
             * Call Id
             * @description Remq's id for the call, as guides cite it.
             */
            call_id: string;
            /** Input */
            input: {
                [key: string]: components["schemas"]["JsonValue"];
            } | string;
            /** Output */
            output: string;
            /**
             * Time
             * Format: date-time
             */
            time: string;
        };
        /** Experiment */
        Experiment: {
            /** Ended At */
            ended_at: string | null;
            /** Holdout */
            holdout: number;
            /** Holdout Kinds */
            holdout_kinds: string[];
            /** Number */
            number: number;
            /**
             * Started At
             * Format: date-time
             */
            started_at: string;
        };
        /**
         * FailedStep
         * @description An optional LLM step that failed. The answer is what it would be with the step off.
         */
        FailedStep: {
            /** Code */
            code: string;
            /** Message */
            message: string;
            /** Step */
            step: string;
        };
        /** Fault */
        Fault: {
            /** Detail */
            detail: string;
            /** Field */
            field: string;
        };
        /**
         * Finding
         * @description Something about an argument that goes with failure. It need not be the cause.
         */
        Finding: {
            /**
             * Argument
             * @description A path such as `filter.tags[]`.
             */
            argument: string;
            /**
             * Condition
             * @description What holds of the calls that fail more often.
             */
            condition: string;
            /**
             * Error Class
             * @description The only failures counted, if set.
             */
            error_class: string | null;
            /**
             * Kind
             * @enum {string}
             */
            kind: "presence" | "value" | "range" | "length" | "format";
            matching: components["schemas"]["Share"];
            others: components["schemas"]["Share"];
            /**
             * P Value
             * @description Exact, and corrected for every condition that was tried.
             */
            p_value: number;
        };
        /** Guide */
        Guide: {
            /**
             * Author
             * @description A model's name, or `extractive`.
             */
            author: string;
            /**
             * Bullets
             * @description The most important first.
             */
            bullets: components["schemas"]["Bullet"][];
            /** Findings */
            findings: components["schemas"]["Finding"][];
            /**
             * Judged Successes
             * @description Successful calls whose output the LLM has read.
             */
            judged_successes: number;
            /**
             * Memory Id
             * @description The memory that has its history, and takes edits.
             */
            memory_id: string;
            /** Text */
            text: string;
            /** Tool */
            tool: string;
            /**
             * Updated At
             * Format: date-time
             */
            updated_at: string;
            /**
             * Useless Outputs
             * @description How many of those it found of no use.
             */
            useless_outputs: number;
            /**
             * Verdicts
             * @description Up to 20: failures and useless outputs first.
             */
            verdicts: components["schemas"]["Verdict"][];
            /** Version */
            version: number;
        };
        /**
         * Harmful
         * @description A lesson that a trial retired, and that nobody has restored.
         */
        Harmful: {
            /** Id */
            id: string;
            /** Reason */
            reason: string;
            /**
             * Time
             * Format: date-time
             */
            time: string;
            /** When To Use */
            when_to_use: string;
        };
        /** Impact */
        Impact: {
            /** @description Null if the holdout was never above 0. */
            experiment: components["schemas"]["Experiment"] | null;
            /**
             * Interval
             * @description 95%, however often you look.
             */
            interval: [
                number,
                number
            ];
            /**
             * Lift
             * @description The served arm's mean less the withheld arm's.
             */
            lift: number | null;
            /** @description Set while more runs could decide it. */
            outlook: components["schemas"]["Outlook"] | null;
            /**
             * Series
             * @description The lift as runs accumulated.
             */
            series: components["schemas"]["ImpactPoint"][];
            served: components["schemas"]["Arm"];
            /**
             * Uneven Reporting
             * @description One arm reports less often than chance explains, so there is no verdict.
             */
            uneven_reporting: boolean;
            /**
             * Verdict
             * @enum {string}
             */
            verdict: "helps" | "hurts" | "undecided";
            withheld: components["schemas"]["Arm"];
        };
        /** ImpactPoint */
        ImpactPoint: {
            /** Interval */
            interval: [
                number,
                number
            ];
            /** Lift */
            lift: number;
            /**
             * Runs
             * @description Scored runs so far, in both arms.
             */
            runs: number;
        };
        /**
         * Ingested
         * @description What came of files of traces. A bad record costs only itself.
         */
        Ingested: {
            /** Jobs */
            jobs: components["schemas"]["Job"][];
            /**
             * Refused
             * @description The first 1,000.
             */
            refused: components["schemas"]["Refusal"][];
            /** Refused Total */
            refused_total: number;
            /**
             * Sent
             * @description How many runs the jobs were given.
             */
            sent: number;
            /** @description Why the rest was not read, such as a full queue. Send it again. */
            stopped: components["schemas"]["JobError"] | null;
            /**
             * Unread
             * @description The parts that were not understood and left out, by kind.
             */
            unread: {
                [key: string]: number;
            };
        };
        /** Job */
        Job: {
            /**
             * Attempts
             * @description The most that any one part has used.
             */
            attempts: number;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** @description Why it failed or, while it is unfinished, what last held it up. */
            error: components["schemas"]["JobError"] | null;
            /** Finished At */
            finished_at: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            progress: components["schemas"]["Progress"];
            result: components["schemas"]["JobResult"];
            /**
             * Reverted By
             * @description The job that took this one back.
             */
            reverted_by: string | null;
            /** Started At */
            started_at: string | null;
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** @description Set if it was asked for. */
            subject: components["schemas"]["JobSubject"] | null;
            usage: components["schemas"]["Usage"];
            /**
             * Workspace
             * @description Null for work on the whole store.
             */
            workspace: string | null;
        };
        /** JobError */
        JobError: {
            /** Code */
            code: string;
            /** Message */
            message: string;
        };
        /** JobResult */
        JobResult: {
            /** @description Set by a check. */
            checked: components["schemas"]["Checked"] | null;
            /**
             * Created
             * @description Ids of new memories.
             */
            created: string[];
            /** @description Set by an erasure. */
            removed: components["schemas"]["Removed"] | null;
            /** Skipped */
            skipped: components["schemas"]["Skip"][];
            /**
             * Updated
             * @description Ids of changed memories.
             */
            updated: string[];
        };
        /**
         * JobSubject
         * @description What a job worked on or, if some of its parts failed, what those did. None of it is kept
         *     with the job, so what has been erased is missing.
         */
        JobSubject: {
            /**
             * Opening
             * @description How the first run's request, or note, begins.
             */
            opening: string | null;
            /** @description The `run_id` of those that have no `task_id`. */
            runs: components["schemas"]["Names"];
            tasks: components["schemas"]["Names"];
            tools: components["schemas"]["Names"];
            users: components["schemas"]["Names"];
        };
        JsonValue: unknown;
        /** Key */
        Key: {
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Name */
            name: string;
            /** Requests Per Second */
            requests_per_second: number | null;
            /** Revoked At */
            revoked_at: string | null;
            /**
             * Role
             * @enum {string}
             */
            role: "read" | "write" | "admin";
            /**
             * Workspaces
             * @description Null is every workspace.
             */
            workspaces: string[] | null;
        };
        /** LeftOut */
        LeftOut: {
            /**
             * Id
             * @description A memory's id, or else the name that the request gave.
             */
            id: string;
            /**
             * Message
             * @description The reason as a sentence.
             */
            message: string;
            /**
             * Reason
             * @description One of unknown_workspace, unknown_user, nothing_personal, unknown_tool, no_guide, kind_not_asked, holdout, trial, no_room, over_top_k, dropped_by_llm, retired, expired, pending, superseded, too_few_runs, other_tags, too_old, private, repeat, overcome, outdated, later, closer_playbook, not_named, waits_for_error, not_coding, below_floor. More may be added.
             */
            reason: string;
            /**
             * Type
             * @enum {string}
             */
            type: "memory" | "profile" | "tool" | "user" | "workspace";
            /** Workspace */
            workspace: string;
        };
        /** LineSource */
        LineSource: {
            /**
             * Id
             * @description The source's id.
             */
            id: string;
            /**
             * Positions
             * @description Of the messages that show it, counted from 0.
             */
            positions: number[];
            /** Succeeded */
            succeeded: boolean | null;
        };
        /** Memory */
        Memory: {
            /**
             * Author
             * @description A model's name, `extractive` or `direct`.
             */
            author: string;
            /**
             * Awaits Review
             * @description It is `pending`, or a change waits.
             * @default false
             */
            awaits_review: boolean;
            /** Confidence */
            confidence: number;
            /** Content */
            content: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /**
             * Expires At
             * @description It is retired from then on.
             */
            expires_at: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            /**
             * Learned At
             * @description The time of its latest source.
             */
            learned_at: string | null;
            /** Metadata */
            metadata: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            outcomes: components["schemas"]["MemoryOutcomes"];
            /**
             * Rewritten
             * @description The fields that hold a person's words, not the author's.
             */
            rewritten: ("when_to_use" | "content")[];
            /**
             * Sources
             * @description The first 100 sources.
             */
            sources: components["schemas"]["Citation"][];
            /**
             * Status
             * @enum {string}
             */
            status: "active" | "pending" | "superseded" | "retired";
            /**
             * Support
             * @description How many times it has been learned.
             */
            support: number;
            /**
             * Tags
             * @description Its sources', unless edited.
             */
            tags: string[];
            /**
             * Updated At
             * Format: date-time
             */
            updated_at: string;
            /** User */
            user: string | null;
            /**
             * Valid From
             * @description Since when a personal memory holds.
             */
            valid_from: string | null;
            /**
             * Valid To
             * @description When a newer fact superseded it.
             */
            valid_to: string | null;
            /** Version */
            version: number;
            /** When To Use */
            when_to_use: string;
            /** Workspace */
            workspace: string;
        };
        /** MemoryBatch */
        MemoryBatch: {
            /** Memories */
            memories: components["schemas"]["NewMemory"][];
        };
        /**
         * MemoryEdit
         * @description What to change. A field that is left out stays as it is.
         */
        MemoryEdit: {
            /** Content */
            content?: string | null;
            /**
             * Expires At
             * @description Given as `null`, it means `never`.
             */
            expires_at?: string | "never" | null;
            /** Metadata */
            metadata?: {
                [key: string]: components["schemas"]["JsonValue"];
            } | null;
            /**
             * Reason
             * @description Kept in the history.
             */
            reason?: string | null;
            /**
             * Status
             * @description Under review, `pending` stops serving it until it is approved again.
             */
            status?: ("active" | "pending" | "retired") | null;
            /**
             * Tags
             * @description In place of those of its sources.
             */
            tags?: string[] | null;
            /**
             * Version
             * @description Refuse the edit unless this is still current.
             */
            version?: number | null;
            /** When To Use */
            when_to_use?: string | null;
        };
        /**
         * MemoryLine
         * @description One line of a playbook, with the runs that stand behind it.
         */
        MemoryLine: {
            /** Runs */
            runs: number;
            /**
             * Section
             * @enum {string}
             */
            section: "step" | "branch" | "pitfall" | "note";
            /**
             * Shown
             * @description As anyone's agent gets it. Empty if others go without it.
             */
            shown: string;
            /**
             * Sources
             * @description The latest of those runs.
             */
            sources: components["schemas"]["LineSource"][];
            /**
             * Text
             * @description With the words that shared text leaves out.
             */
            text: string;
        };
        /**
         * MemoryOutcomes
         * @description How the runs went that a memory was served to.
         */
        MemoryOutcomes: {
            /** Mean */
            mean: number | null;
            /**
             * Score Sum
             * @default 0
             */
            score_sum: number;
            /**
             * Scored
             * @description How many of those have a score.
             * @default 0
             */
            scored: number;
            /**
             * Served
             * @description How many runs got it.
             * @default 0
             */
            served: number;
            /**
             * Stopped
             * @description For a rule: how many calls it has stopped.
             * @default 0
             */
            stopped: number;
            /**
             * Trial
             * @description Set while it is withheld from half its runs, to see whether it does harm. Its first such trial is 1.
             */
            trial: number | null;
        };
        /**
         * MemoryVersion
         * @description A memory as it stood after one change, and what caused the change.
         */
        MemoryVersion: {
            /** Author */
            author: string;
            /**
             * Cause
             * @enum {string}
             */
            cause: "created" | "strengthened" | "revised" | "reworded" | "withdrawn" | "superseded" | "edited" | "retired" | "restored" | "proposed" | "approved" | "rejected" | "expired";
            /** Confidence */
            confidence: number;
            /** Content */
            content: string;
            /** Job Id */
            job_id: string | null;
            /** Metadata */
            metadata: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            /** Reason */
            reason: string | null;
            /**
             * Status
             * @enum {string}
             */
            status: "active" | "pending" | "superseded" | "retired";
            /** Support */
            support: number;
            /**
             * Time
             * Format: date-time
             */
            time: string;
            /** Valid From */
            valid_from: string | null;
            /** Valid To */
            valid_to: string | null;
            /** Version */
            version: number;
            /** When To Use */
            when_to_use: string;
        };
        /**
         * Message
         * @description An OpenAI chat message. `content` may be sent as text, null or a list of parts.
         */
        Message: {
            /**
             * Content
             * @default
             */
            content?: string;
            /** Id */
            id?: string | null;
            /**
             * Is Error
             * @description Whether a tool's result is a failure. If absent, its text decides.
             */
            is_error?: boolean | null;
            /** Name */
            name?: string | null;
            /**
             * Role
             * @enum {string}
             */
            role: "system" | "user" | "assistant" | "tool";
            /**
             * Seconds
             * @description On a result: how long the call took.
             */
            seconds?: number | null;
            /** Time */
            time?: string | null;
            /** Tool Call Id */
            tool_call_id?: string | null;
            /** Tool Calls */
            tool_calls?: components["schemas"]["ToolCall"][];
        };
        /** Names */
        Names: {
            /**
             * First
             * @description Three at most.
             */
            first: string[];
            /** Total */
            total: number;
        };
        /** NewKey */
        NewKey: {
            /**
             * Name
             * @description How the audit log names whoever uses it.
             */
            name: string;
            /**
             * Requests Per Second
             * @description Default: `limits.requests_per_second`.
             */
            requests_per_second?: number | null;
            /**
             * Role
             * @description Each role may do all that the ones before it may.
             * @enum {string}
             */
            role: "read" | "write" | "admin";
            /**
             * Workspaces
             * @description Default: every workspace.
             */
            workspaces?: string[] | null;
        };
        /** NewMemory */
        NewMemory: {
            /** Content */
            content: string;
            /**
             * Expires At
             * @description When it stops holding, if that is known.
             */
            expires_at?: string | null;
            /**
             * Kind
             * @default task
             * @enum {string}
             */
            kind?: "task" | "personal" | "tool";
            /** Metadata */
            metadata?: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            /**
             * Tags
             * @description Labels that a retrieval can ask for.
             */
            tags?: string[];
            /**
             * User
             * @description Whose it is: for personal memories only.
             */
            user?: string | null;
            /** When To Use */
            when_to_use: string;
        };
        /** NewOutcome */
        NewOutcome: {
            /** Age Seconds */
            age_seconds?: number | null;
            /** Feedback */
            feedback?: string | null;
            /**
             * Retrieval Id
             * @description Stands for the run that it was part of.
             */
            retrieval_id?: string | null;
            /** Run Id */
            run_id?: string | null;
            /**
             * Score
             * @description How the run went; 1 is a success.
             */
            score: number;
            /** Score Age Seconds */
            score_age_seconds?: number | null;
            /**
             * User
             * @description Whose run it is, if users share a `run_id`.
             */
            user?: string | null;
        };
        /** NewRule */
        NewRule: {
            /**
             * Text
             * @description What is wrong, and what to do instead.
             */
            text: string;
            /**
             * When
             * @description All must hold.
             */
            when: components["schemas"]["Condition"][];
        };
        /**
         * NewToolCall
         * @description One call of a tool, and how it went.
         */
        NewToolCall: {
            /** Age Seconds */
            age_seconds?: number | null;
            /**
             * Id
             * @description With it, a call that is sent again counts once.
             */
            id?: string | null;
            /** @description Its arguments: an object, or text. */
            input?: components["schemas"]["JsonValue"];
            /** @description What it returned, or its error. */
            output?: components["schemas"]["JsonValue"];
            /** Seconds */
            seconds?: number | null;
            /** Success */
            success: boolean;
            /**
             * Task
             * @description What it was called for; `recommend` uses this.
             */
            task?: string | null;
            /**
             * Time
             * @description When it was made. The default is now.
             */
            time?: string | null;
            /** Tokens */
            tokens?: number | null;
            /** Tool */
            tool: string;
            /** User */
            user?: string | null;
            /**
             * Version
             * @description The tool's version.
             */
            version?: string | null;
        };
        /** NewWebhook */
        NewWebhook: {
            /**
             * Events
             * @description Default: all that there are now.
             */
            events?: ("job.succeeded" | "job.failed" | "job.cancelled" | "memory.pending" | "impact.changed")[] | null;
            /**
             * Name
             * @description How commands and the audit log name it.
             */
            name: string;
            /**
             * Url
             * @description An `https` or `http` address.
             */
            url: string;
        };
        /** Outcome */
        Outcome: {
            /**
             * Job Id
             * @description The job that learns from the score or feedback, if a run is stored.
             */
            job_id: string | null;
            /**
             * Replaced
             * @description The run's earlier score, if it had one.
             */
            replaced: number | null;
            /** Score */
            score: number;
        };
        /**
         * Outlook
         * @description How long an undecided experiment has to go, if its lift stays as it is.
         */
        Outlook: {
            /**
             * Lift
             * @description The size of the lift so far, or 0.05 if that is less.
             */
            lift: number;
            /**
             * More Runs
             * @description Scored runs until the interval is narrower than that.
             */
            more_runs: number;
            /**
             * Runs At Half
             * @description What a new experiment would take at holdout 0.5.
             */
            runs_at_half: number;
        };
        /** Overview */
        Overview: {
            /**
             * Changed
             * @description Older active memories that have changed since then.
             */
            changed: number;
            /**
             * Harmful
             * @description Of any time, the latest first.
             */
            harmful: components["schemas"]["Harmful"][];
            /**
             * Highlights
             * @description A few new or changed playbooks, lessons and rules: of each, the best supported.
             */
            highlights: components["schemas"]["Memory"][];
            /**
             * Learned
             * @description The active memories made since then, counted as `playbook`, `lesson`, `rule`, `guide`, `fact` or `statement`, or else by their kind.
             */
            learned: {
                [key: string]: number;
            };
            /**
             * On Trial
             * @description Lessons that are suspected of doing harm.
             */
            on_trial: number;
            /**
             * Since
             * Format: date-time
             */
            since: string;
            /**
             * Sources
             * @description How many of each kind have arrived since then.
             */
            sources: {
                [key: string]: number;
            };
        };
        /** Page[AuditEntry] */
        Page_AuditEntry_: {
            /** Items */
            items: components["schemas"]["AuditEntry"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[Job] */
        Page_Job_: {
            /** Items */
            items: components["schemas"]["Job"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[Key] */
        Page_Key_: {
            /** Items */
            items: components["schemas"]["Key"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[Memory] */
        Page_Memory_: {
            /** Items */
            items: components["schemas"]["Memory"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[MemoryLine] */
        Page_MemoryLine_: {
            /** Items */
            items: components["schemas"]["MemoryLine"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[MemoryVersion] */
        Page_MemoryVersion_: {
            /** Items */
            items: components["schemas"]["MemoryVersion"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[Proposal] */
        Page_Proposal_: {
            /** Items */
            items: components["schemas"]["Proposal"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[Source] */
        Page_Source_: {
            /** Items */
            items: components["schemas"]["Source"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[StoppedCall] */
        Page_StoppedCall_: {
            /** Items */
            items: components["schemas"]["StoppedCall"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[ToolSummary] */
        Page_ToolSummary_: {
            /** Items */
            items: components["schemas"]["ToolSummary"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[UserSummary] */
        Page_UserSummary_: {
            /** Items */
            items: components["schemas"]["UserSummary"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[Webhook] */
        Page_Webhook_: {
            /** Items */
            items: components["schemas"]["Webhook"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /** Page[Workspace] */
        Page_Workspace_: {
            /** Items */
            items: components["schemas"]["Workspace"][];
            /** Next Cursor */
            next_cursor: string | null;
            /** Total */
            total: number;
        };
        /**
         * Performance
         * @description How some calls went.
         */
        Performance: {
            /** Calls */
            calls: number;
            /**
             * Interval
             * @description The success rate's 95% Wilson interval.
             */
            interval: [
                number,
                number
            ];
            seconds: components["schemas"]["Spread"] | null;
            /** Success Rate */
            success_rate: number;
            /** Successes */
            successes: number;
            tokens: components["schemas"]["Spread"] | null;
        };
        /** PlannedCall */
        PlannedCall: {
            /**
             * Defaults
             * @description The values of arguments that are left out. Written rules test these too.
             */
            defaults?: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            /**
             * Input
             * @description Its arguments: an object, or text.
             */
            input?: {
                [key: string]: components["schemas"]["JsonValue"];
            } | string;
            /** Tool */
            tool: string;
        };
        /**
         * Problem
         * @description An RFC 9457 problem document.
         */
        Problem: {
            /**
             * Code
             * @description A stable name for the cause.
             */
            code: string;
            /** Detail */
            detail: string;
            /**
             * Errors
             * @description The first faults, if there are several.
             */
            errors?: components["schemas"]["Fault"][] | null;
            /**
             * Field
             * @description For example `trajectories[2].score`.
             */
            field?: string | null;
            /** Status */
            status: number;
            /** Title */
            title: string;
            /**
             * Type
             * @default about:blank
             */
            type?: string;
        };
        /** Profile */
        Profile: {
            /** Lines */
            lines: components["schemas"]["ProfileLine"][];
            /**
             * Text
             * @description The lines by topic, for a prompt.
             */
            text: string;
            /**
             * Updated At
             * Format: date-time
             */
            updated_at: string;
            /**
             * Version
             * @description Of the lines that an LLM wrote; 0 if there are none.
             */
            version: number;
        };
        /**
         * ProfileChange
         * @description What made one version of a profile.
         */
        ProfileChange: {
            /** Edits */
            edits: components["schemas"]["ProfileEdit"][];
            /** Job Id */
            job_id: string;
            /**
             * Time
             * Format: date-time
             */
            time: string;
            /** Version */
            version: number;
        };
        /** ProfileEdit */
        ProfileEdit: {
            /**
             * Action
             * @enum {string}
             */
            action: "added" | "revised" | "removed";
            line: components["schemas"]["ProfileLine"];
        };
        /** ProfileLine */
        ProfileLine: {
            /**
             * Facts
             * @description The ids of the memories that it rests on.
             */
            facts: string[];
            /**
             * Id
             * @description It stays the same when the line is revised.
             */
            id: string;
            /** Text */
            text: string;
            /** Topic */
            topic: string;
        };
        /**
         * Progress
         * @description Counted in parts: one task's attempts, say, or a batch of memories.
         */
        Progress: {
            /** Done */
            done: number;
            /** Failed */
            failed: number;
            /** Total */
            total: number;
        };
        /**
         * Proposal
         * @description A memory, or a change to one, that waits for a decision.
         */
        Proposal: {
            /** @description What is served meanwhile, whole. Null if new. */
            approved: components["schemas"]["Wording"] | null;
            /**
             * Changes
             * @description From `approved` to `proposed`, line by line.
             */
            changes: components["schemas"]["ChangedLine"][];
            /**
             * Id
             * @description The memory's.
             */
            id: string;
            /** @description As it stands, with its support and its sources. */
            memory: components["schemas"]["Memory"];
            /**
             * Metadata
             * @description As proposed. A written rule has `when`.
             */
            metadata: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            /** @description Whole, with the words that only their own user gets. */
            proposed: components["schemas"]["Wording"];
            /** @description What anyone gets of that. Null if nothing is served to others yet. */
            shared: components["schemas"]["Wording"] | null;
            /**
             * Since
             * Format: date-time
             */
            since: string;
            /**
             * Type
             * @description Such as `playbook`, `recovery`, `rule`, `guide` or `lesson`.
             */
            type: string;
            /**
             * Version
             * @description Send it with the decision.
             */
            version: number;
        };
        /** RecalledMemory */
        RecalledMemory: {
            /**
             * Author
             * @description A model's name, `extractive` or `direct`.
             */
            author: string;
            /**
             * Awaits Review
             * @description It is `pending`, or a change waits.
             * @default false
             */
            awaits_review: boolean;
            /** Confidence */
            confidence: number;
            /** Content */
            content: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /**
             * Expires At
             * @description It is retired from then on.
             */
            expires_at: string | null;
            /** Explanation */
            explanation: {
                [key: string]: number;
            } | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            /**
             * Learned At
             * @description The time of its latest source.
             */
            learned_at: string | null;
            /**
             * Matched Words
             * @description With `explain`: the query's words that its text shares.
             */
            matched_words: string[] | null;
            /** Metadata */
            metadata: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            outcomes: components["schemas"]["MemoryOutcomes"];
            /**
             * Relevance
             * @description From 0 to 1.
             */
            relevance: number;
            /**
             * Rewritten
             * @description The fields that hold a person's words, not the author's.
             */
            rewritten: ("when_to_use" | "content")[];
            /**
             * Sources
             * @description The first 100 sources.
             */
            sources: components["schemas"]["Citation"][];
            /**
             * Status
             * @enum {string}
             */
            status: "active" | "pending" | "superseded" | "retired";
            /**
             * Support
             * @description How many times it has been learned.
             */
            support: number;
            /**
             * Tags
             * @description Its sources', unless edited.
             */
            tags: string[];
            /**
             * Updated At
             * Format: date-time
             */
            updated_at: string;
            /** User */
            user: string | null;
            /**
             * Valid From
             * @description Since when a personal memory holds.
             */
            valid_from: string | null;
            /**
             * Valid To
             * @description When a newer fact superseded it.
             */
            valid_to: string | null;
            /** Version */
            version: number;
            /** When To Use */
            when_to_use: string;
            /** Workspace */
            workspace: string;
        };
        /** Recommendation */
        Recommendation: {
            /**
             * Tools
             * @description Best first.
             */
            tools: components["schemas"]["RecommendedTool"][];
        };
        /** RecommendationRequest */
        RecommendationRequest: {
            /**
             * Explore
             * @description Order by a random draw, so that little-tried tools get their chance.
             * @default false
             */
            explore?: boolean;
            /** Task */
            task: string;
            /**
             * Tools
             * @description The tools to choose from. The default is all with calls.
             */
            tools?: string[] | null;
        };
        /** RecommendedTool */
        RecommendedTool: {
            evidence: components["schemas"]["ToolEvidence"];
            /** Expected Success */
            expected_success: number;
            /** Interval */
            interval: [
                number,
                number
            ];
            /** Tool */
            tool: string;
        };
        /** Refusal */
        Refusal: {
            /**
             * Place
             * @description The file and the line.
             */
            place: string;
            /** Problem */
            problem: string;
        };
        /**
         * Removed
         * @description How much an erasure deleted.
         */
        Removed: {
            /**
             * Memories
             * @default 0
             */
            memories: number;
            /**
             * Messages
             * @description Emptied in conversations that stay.
             * @default 0
             */
            messages: number;
            /**
             * Quotes
             * @description Sources and calls that lost a recalled block.
             * @default 0
             */
            quotes: number;
            /**
             * Retrievals
             * @description Records of what a run was served.
             * @default 0
             */
            retrievals: number;
            /**
             * Sources
             * @default 0
             */
            sources: number;
            /**
             * Tool Calls
             * @default 0
             */
            tool_calls: number;
            /**
             * Versions
             * @description Of history, also of memories that stay.
             * @default 0
             */
            versions: number;
        };
        /** Retried */
        Retried: {
            /**
             * Jobs
             * @description Ids of the jobs that were queued again.
             */
            jobs: string[];
            /**
             * Left
             * @description Failed imports, erasures and reverts. Retry each itself.
             */
            left: string[];
        };
        /** Retrieval */
        Retrieval: {
            /** Failed Steps */
            failed_steps: components["schemas"]["FailedStep"][];
            /**
             * Left Out
             * @description With `explain`.
             */
            left_out: components["schemas"]["LeftOut"][] | null;
            /** Memories */
            memories: components["schemas"]["RecalledMemory"][];
            /** @description If `text` holds one. */
            profile: components["schemas"]["Profile"] | null;
            /** Retrieval Id */
            retrieval_id: string;
            /**
             * Text
             * @description The block to put in a prompt; empty when nothing is relevant.
             */
            text: string;
            /**
             * Withheld
             * @default false
             */
            withheld: boolean;
        };
        /** RetrievalRequest */
        RetrievalRequest: {
            /**
             * Also
             * @description Further workspaces to read.
             */
            also?: string[];
            /**
             * As Of
             * @description Recall the user as known at this time.
             */
            as_of?: string | null;
            /**
             * Explain
             * @description Say why each memory ranked where it did, and what was left out.
             * @default false
             */
            explain?: boolean;
            /**
             * Kinds
             * @description Default: task, with personal if `user` is given and tool if `tools` is.
             */
            kinds?: ("task" | "personal" | "tool")[] | null;
            /**
             * Max Tokens
             * @description The most that `text` may take.
             */
            max_tokens?: number | null;
            /**
             * Messages
             * @description The run so far, in place of a query.
             */
            messages?: components["schemas"]["Message"][] | null;
            /**
             * Preview
             * @description Count as no run: withhold and record nothing.
             * @default false
             */
            preview?: boolean;
            /**
             * Profile
             * @description True for the user's whole profile, false for none. Default: its standing things, such as allergies, whenever personal memories of the present are read.
             */
            profile?: boolean | null;
            /** Query */
            query?: string | null;
            /** Run Id */
            run_id?: string | null;
            /**
             * Since
             * @description Only memories last learned at this time or later.
             */
            since?: string | null;
            /**
             * Tags
             * @description Only memories that have all of these.
             */
            tags?: string[] | null;
            /**
             * Tools
             * @description The tools whose guides are wanted.
             */
            tools?: string[] | null;
            /**
             * Top K
             * @description The most memories of each kind.
             */
            top_k?: number | null;
            /**
             * User
             * @description Personal memories come back only for this user.
             */
            user?: string | null;
        };
        /** Revert */
        Revert: {
            /**
             * Reason
             * @description Kept in the audit log.
             */
            reason?: string | null;
        };
        /** Rollback */
        Rollback: {
            /**
             * Reason
             * @description Kept in the history.
             */
            reason?: string | null;
            /**
             * Version
             * @description One from the memory's history.
             */
            version: number;
        };
        /** RuleWarning */
        RuleWarning: {
            /**
             * Failed
             * @description How many of the stored calls like this one went wrong.
             */
            failed: number;
            /** Of */
            of: number;
            /**
             * Outcome
             * @description With `failed_run` the call should raise no error, but such runs tend to fail.
             * @enum {string}
             */
            outcome: "error" | "failed_run";
            /**
             * Rule Id
             * @description The id of the rule's memory.
             */
            rule_id: string;
            /** Text */
            text: string;
        };
        /** SeriesPoint */
        SeriesPoint: {
            /** Calls */
            calls: number;
            /**
             * Interval
             * @description The success rate's 95% Wilson interval.
             */
            interval: [
                number,
                number
            ];
            seconds: components["schemas"]["Spread"] | null;
            /**
             * Start
             * Format: date-time
             */
            start: string;
            /** Success Rate */
            success_rate: number;
            /** Successes */
            successes: number;
            tokens: components["schemas"]["Spread"] | null;
        };
        /** Share */
        Share: {
            /** Calls */
            calls: number;
            /** Failures */
            failures: number;
        };
        /**
         * Skip
         * @description Something that was not stored, and why.
         */
        Skip: {
            /** Detail */
            detail: string;
            /**
             * Reason
             * @description A stable code, such as `duplicate` or `nothing_to_learn`.
             */
            reason: string;
            /** Source Id */
            source_id: string | null;
            /**
             * Text
             * @description What an LLM wrote, if that is what was not stored. An erasure removes it.
             */
            text: string | null;
        };
        /**
         * Source
         * @description Something that was submitted, as stored: with its secrets redacted.
         */
        Source: {
            /**
             * Content
             * @description Left out of lists.
             */
            content: {
                [key: string]: components["schemas"]["JsonValue"];
            } | null;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Id */
            id: string;
            /**
             * Job Id
             * @description The job that brought it.
             */
            job_id: string;
            /**
             * Kind
             * @description A `note` is a memory that was written directly.
             * @enum {string}
             */
            kind: "trajectory" | "conversation" | "note";
            /** Learned At */
            learned_at: string | null;
            /**
             * Replaced By
             * @description The source that holds a newer form of this run, or the job that reverted it.
             */
            replaced_by: string | null;
            /** Run Id */
            run_id: string | null;
            /** Score */
            score: number | null;
            /** Tags */
            tags: string[];
            /** Task Id */
            task_id: string | null;
            /** Time */
            time: string | null;
            /** User */
            user: string | null;
            /** Workspace */
            workspace: string;
        };
        /**
         * Spread
         * @description Of the calls that gave a figure. The percentiles are within 4%.
         */
        Spread: {
            /** Count */
            count: number;
            /** Mean */
            mean: number;
            /** P50 */
            p50: number;
            /** P95 */
            p95: number;
        };
        /**
         * StoppedCall
         * @description A call that a check warned of.
         */
        StoppedCall: {
            /**
             * Input
             * @description With its secrets redacted.
             */
            input: {
                [key: string]: components["schemas"]["JsonValue"];
            } | string;
            /**
             * Rules
             * @description The `rule_id` of each warning that it got.
             */
            rules: string[];
            /**
             * Score
             * @description Of its run, once that has one.
             */
            score: number | null;
            /**
             * Time
             * Format: date-time
             */
            time: string;
            /** Tool */
            tool: string;
            /** User */
            user: string | null;
        };
        /** Tool */
        Tool: {
            /** Calls */
            calls: number;
            /**
             * Errors
             * @description The 10 commonest classes, commonest first.
             */
            errors: components["schemas"]["ErrorClass"][];
            /** @description Null until its first guide has been written. */
            guide: components["schemas"]["Guide"] | null;
            /**
             * Interval
             * @description The success rate's 95% Wilson interval.
             */
            interval: [
                number,
                number
            ];
            /**
             * Last Called At
             * @description Null for a tool that has rules and no calls.
             */
            last_called_at: string | null;
            /**
             * Other Errors
             * @description The failures of all other classes.
             */
            other_errors: number;
            /** @description The latest 50 calls. */
            recent: components["schemas"]["Performance"];
            /**
             * Rules
             * @description The active ones.
             */
            rules: components["schemas"]["ToolRule"][];
            seconds: components["schemas"]["Spread"] | null;
            /** Success Rate */
            success_rate: number;
            /** Successes */
            successes: number;
            tokens: components["schemas"]["Spread"] | null;
            /** Tool */
            tool: string;
            /**
             * Trend
             * @description Whether `recent` clearly differs from the calls before it.
             * @enum {string}
             */
            trend: "better" | "worse" | "steady";
            /**
             * Versions
             * @description The 20 last called, latest first.
             */
            versions: components["schemas"]["VersionPerformance"][];
        };
        /**
         * ToolCall
         * @description A call that a message makes. OpenAI's nested `function` form is accepted too.
         */
        ToolCall: {
            /**
             * Arguments
             * @description An object, or the text as sent if it isn't one.
             */
            arguments?: {
                [key: string]: components["schemas"]["JsonValue"];
            } | string;
            /** Id */
            id?: string | null;
            /** Name */
            name: string;
        };
        /** ToolCallBatch */
        ToolCallBatch: {
            /** Calls */
            calls: components["schemas"]["NewToolCall"][];
        };
        /**
         * ToolDefinition
         * @description A tool that the agent could call.
         */
        ToolDefinition: {
            /**
             * Description
             * @default
             */
            description?: string;
            /** Name */
            name: string;
            /**
             * Parameters
             * @description A JSON Schema.
             */
            parameters?: {
                [key: string]: components["schemas"]["JsonValue"];
            };
        };
        /** ToolEvidence */
        ToolEvidence: {
            /** Calls */
            calls: number;
            /**
             * Fit
             * @description From 0 to 1: how far the tool is used for tasks like this one.
             */
            fit: number;
            /**
             * Similar Calls
             * @description Calls on tasks like this one, counted by likeness.
             */
            similar_calls: number;
            /** Similar Successes */
            similar_successes: number;
            /** Successes */
            successes: number;
        };
        /** ToolRule */
        ToolRule: {
            /**
             * Author
             * @description `extractive` if it was learned, `direct` if someone wrote it.
             */
            author: string;
            /**
             * Calls
             * @description Ids of some calls that show it.
             */
            calls: string[];
            /**
             * Failed
             * @description How many of the calls that it applies to went wrong.
             */
            failed: number;
            /**
             * Id
             * @description Its memory, which has its history and takes edits.
             */
            id: string;
            /** Of */
            of: number;
            /**
             * Outcome
             * @description With `failed_run` such calls raise no error, but their runs tend to fail.
             * @enum {string}
             */
            outcome: "error" | "failed_run";
            /**
             * Stopped
             * @description How many calls it has stopped.
             */
            stopped: number;
            /** Text */
            text: string;
            /** Tool */
            tool: string;
            /**
             * When
             * @description Its conditions. Null while they hold words that may not be shared.
             */
            when: {
                [key: string]: components["schemas"]["JsonValue"];
            }[] | null;
        };
        /** ToolSeries */
        ToolSeries: {
            /**
             * Points
             * @description The UTC hours or days with calls, oldest first.
             */
            points: components["schemas"]["SeriesPoint"][];
            /**
             * Step
             * @enum {string}
             */
            step: "hour" | "day";
            /** Tool */
            tool: string;
        };
        /** ToolSummary */
        ToolSummary: {
            /** Calls */
            calls: number;
            /**
             * Interval
             * @description The success rate's 95% Wilson interval.
             */
            interval: [
                number,
                number
            ];
            /**
             * Last Called At
             * Format: date-time
             */
            last_called_at: string;
            seconds: components["schemas"]["Spread"] | null;
            /** Success Rate */
            success_rate: number;
            /** Successes */
            successes: number;
            tokens: components["schemas"]["Spread"] | null;
            /** Tool */
            tool: string;
        };
        /** TraceBatch */
        TraceBatch: {
            /**
             * Trajectories
             * @description Trajectories, or traces in any format that Remq reads.
             */
            trajectories: (components["schemas"]["Trajectory"] | {
                [key: string]: components["schemas"]["JsonValue"];
            } | components["schemas"]["JsonValue"][])[];
        };
        /**
         * Trajectory
         * @description One run of an agent.
         */
        Trajectory: {
            /** Age Seconds */
            age_seconds?: number | null;
            /** Feedback */
            feedback?: string | null;
            /**
             * Generated Run Id
             * @description The `run_id` was made up for this turn, so the messages may continue a stored run that has another.
             * @default false
             */
            generated_run_id?: boolean;
            /**
             * Messages
             * @description OpenAI chat. Responses items and Anthropic, LangChain and ShareGPT messages are converted to it.
             */
            messages: components["schemas"]["Message"][];
            /** Metadata */
            metadata?: {
                [key: string]: components["schemas"]["JsonValue"];
            };
            /**
             * Run Id
             * @description A changed run with the same id and `user` replaces the old one.
             */
            run_id?: string | null;
            /**
             * Score
             * @description How it went; 1 is a success.
             */
            score?: number | null;
            /** Score Age Seconds */
            score_age_seconds?: number | null;
            /**
             * Tags
             * @description Such as its repository or the agent's version. What it teaches gets them.
             */
            tags?: string[];
            /**
             * Task Id
             * @description Attempts at one task are compared.
             */
            task_id?: string | null;
            /** Time */
            time?: string | null;
            /**
             * Tools
             * @description The tools that the agent had. OpenAI's, Anthropic's, MCP's, Gemini's and Bedrock's definitions are converted.
             */
            tools?: components["schemas"]["ToolDefinition"][];
            /** User */
            user?: string | null;
        };
        /**
         * Triggers
         * @description What a memory is found by. These are users' own words, so no retrieval returns them.
         */
        Triggers: {
            /**
             * Content
             * @description Likewise.
             */
            content: string;
            /**
             * Requests
             * @description What users asked in the first runs that taught it.
             */
            requests: string[];
            /**
             * When To Use
             * @description With the words that shared text leaves out.
             */
            when_to_use: string;
        };
        /** Undecided */
        Undecided: {
            /**
             * Code
             * @enum {string}
             */
            code: "version_changed" | "not_awaiting_review" | "not_found";
            /** Detail */
            detail: string;
            /** Id */
            id: string;
        };
        /**
         * Usage
         * @description What the LLM was asked for, failed attempts included.
         */
        Usage: {
            /**
             * Completion Tokens
             * @default 0
             */
            completion_tokens: number;
            /**
             * Llm Calls
             * @default 0
             */
            llm_calls: number;
            /**
             * Prompt Tokens
             * @default 0
             */
            prompt_tokens: number;
        };
        /** User */
        User: {
            /**
             * Facts
             * @description How many are active, those written directly included.
             */
            facts: number;
            /**
             * History
             * @description If asked for: the profile's last 100 changes, newest first.
             */
            history: components["schemas"]["ProfileChange"][] | null;
            /** @description Null while there is nothing to put in it. */
            profile: components["schemas"]["Profile"] | null;
            /**
             * Retrievals
             * @description Records of what a run was served, or of its score.
             * @default 0
             */
            retrievals: number;
            /**
             * Sources
             * @description Runs, submissions of conversations, and notes.
             * @default 0
             */
            sources: number;
            /**
             * Statements
             * @description How many of the user's own messages are active.
             */
            statements: number;
            /**
             * Tool Calls
             * @default 0
             */
            tool_calls: number;
            /** User */
            user: string;
            /** Workspace */
            workspace: string;
        };
        /** UserSummary */
        UserSummary: {
            /**
             * Facts
             * @description How many are active, those written directly included.
             */
            facts: number;
            /**
             * Retrievals
             * @description Records of what a run was served, or of its score.
             * @default 0
             */
            retrievals: number;
            /**
             * Sources
             * @description Runs, submissions of conversations, and notes.
             * @default 0
             */
            sources: number;
            /**
             * Statements
             * @description How many of the user's own messages are active.
             */
            statements: number;
            /**
             * Tool Calls
             * @default 0
             */
            tool_calls: number;
            /** User */
            user: string;
            /** Workspace */
            workspace: string;
        };
        /**
         * Verdict
         * @description What the LLM made of one call.
         */
        Verdict: {
            /** Call Id */
            call_id: string;
            /** Reason */
            reason: string;
            /** Success */
            success: boolean;
            /**
             * Useless
             * @description It worked, and yet its output was of no use.
             */
            useless: boolean;
        };
        /** VersionPerformance */
        VersionPerformance: {
            /** Calls */
            calls: number;
            /**
             * Interval
             * @description The success rate's 95% Wilson interval.
             */
            interval: [
                number,
                number
            ];
            /**
             * Last Called At
             * Format: date-time
             */
            last_called_at: string;
            seconds: components["schemas"]["Spread"] | null;
            /** Success Rate */
            success_rate: number;
            /** Successes */
            successes: number;
            tokens: components["schemas"]["Spread"] | null;
            /** Version */
            version: string;
        };
        /** Webhook */
        Webhook: {
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Delivered */
            delivered: number;
            /**
             * Dropped
             * @description Events that were given up on.
             */
            dropped: number;
            /** Events */
            events: string[];
            /**
             * Failing Since
             * @description Nothing has been delivered since then.
             */
            failing_since: string | null;
            /**
             * Id
             * @description How logs name it.
             */
            id: string;
            /** Last Delivered At */
            last_delivered_at: string | null;
            /**
             * Last Error
             * @description It stays after the receiver has recovered.
             */
            last_error: string | null;
            /** Last Error At */
            last_error_at: string | null;
            /** Name */
            name: string;
            /**
             * State
             * @enum {string}
             */
            state: "on" | "failing" | "off";
            /** Url */
            url: string;
            /**
             * Waiting
             * @description Events that have yet to be delivered.
             */
            waiting: number;
        };
        /**
         * WebhookEdit
         * @description A field that is left out stays as it is. Any edit has what waits sent at once.
         */
        WebhookEdit: {
            /**
             * Enabled
             * @description While it is off, new events pass it by.
             */
            enabled?: boolean | null;
            /** Events */
            events?: ("job.succeeded" | "job.failed" | "job.cancelled" | "memory.pending" | "impact.changed")[] | null;
            /** Url */
            url?: string | null;
        };
        /** Wording */
        Wording: {
            /** Content */
            content: string;
            /** When To Use */
            when_to_use: string;
        };
        /** Workspace */
        Workspace: {
            /**
             * Awaiting Review
             * @description How many memories and changes wait for that.
             * @default 0
             */
            awaiting_review: number;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /**
             * Holdout
             * @description The share of runs that get no memory.
             * @default 0
             */
            holdout: number;
            /**
             * Holdout Kinds
             * @description The kinds that those runs go without.
             * @default [
             *       "task",
             *       "tool"
             *     ]
             */
            holdout_kinds: string[];
            /**
             * Memories
             * @description How many are active.
             */
            memories: number;
            /** Name */
            name: string;
            /**
             * Review
             * @description Shared text waits for approval before it is served.
             * @default false
             */
            review: boolean;
            /**
             * Single User
             * @description Lessons may show its user's and agent's words.
             * @default false
             */
            single_user: boolean;
            /** Sources */
            sources: number;
            /**
             * Tokens Used
             * @description By the LLM, in prompts and replies.
             * @default 0
             */
            tokens_used: number;
            /**
             * Tokens Used Today
             * @description In this UTC day, as `limits.daily_tokens` counts.
             * @default 0
             */
            tokens_used_today: number;
        };
        /**
         * WorkspaceEdit
         * @description A field that is left out stays as it is. A new holdout ends the experiment under way.
         */
        WorkspaceEdit: {
            /**
             * Holdout
             * @description The share of runs that get no memory.
             */
            holdout?: number | null;
            /**
             * Holdout Kinds
             * @description The kinds that those runs go without.
             */
            holdout_kinds?: ("task" | "personal" | "tool")[] | null;
            /**
             * Review
             * @description Shared text waits for approval. Turning it off approves all that waits.
             */
            review?: boolean | null;
            /**
             * Single User
             * @description Only one person uses it, so lessons may quote them and the agent.
             */
            single_user?: boolean | null;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export interface operations {
    get_access: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Access"];
                };
            };
        };
    };
    list_store_audit: {
        parameters: {
            query?: {
                action?: string | null;
                cursor?: string | null;
                limit?: number;
                target?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_AuditEntry_"];
                };
            };
        };
    };
    check: {
        parameters: {
            query?: {
                repair?: boolean;
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    compact: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    list_jobs: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
                /** @description Only those that were, or were not. */
                reverted?: boolean | null;
                status?: ("queued" | "running" | "succeeded" | "failed" | "cancelled") | null;
                /** @description Add the tasks, users and tools it worked on. */
                subject?: boolean;
                workspace?: string | null;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Job_"];
                };
            };
        };
    };
    get_job: {
        parameters: {
            query?: {
                /** @description Add the tasks, users and tools it worked on. */
                subject?: boolean;
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: never;
            path: {
                job_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    cancel_job: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                job_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    retry_job: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: never;
            path: {
                job_id: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    revert_job: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: never;
            path: {
                job_id: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/json": components["schemas"]["Revert"] | null;
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    list_keys: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Key_"];
                };
            };
        };
    };
    create_key: {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewKey"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CreatedKey"];
                };
            };
        };
    };
    revoke_key: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Key"];
                };
            };
        };
    };
    reindex: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    list_workspaces: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path?: never;
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Workspace_"];
                };
            };
        };
    };
    get_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Workspace"];
                };
            };
        };
    };
    erase_workspace: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    edit_workspace: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WorkspaceEdit"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Workspace"];
                };
            };
        };
    };
    list_audit: {
        parameters: {
            query?: {
                action?: string | null;
                cursor?: string | null;
                limit?: number;
                target?: string | null;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_AuditEntry_"];
                };
            };
        };
    };
    check_call: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["CheckRequest"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Check"];
                };
            };
        };
    };
    add_conversation: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Conversation"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    export_workspace: {
        parameters: {
            query?: {
                format?: "remq" | "reme" | "markdown" | "skills";
                /** @description For `markdown` and `skills`: keep the words that only `single_user` lets it show. */
                own_words?: boolean;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/x-ndjson": string;
                    "application/zip": string;
                    "text/markdown": string;
                };
            };
        };
    };
    get_impact: {
        parameters: {
            query?: {
                /** @description Its number. Default: the latest. */
                experiment?: number | null;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Impact"];
                };
            };
        };
    };
    import_workspace: {
        parameters: {
            query?: {
                /** @description Erase what the workspace holds now. */
                replace?: boolean;
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/x-ndjson": string;
                "text/markdown": string;
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    ingest: {
        parameters: {
            query?: {
                /** @description What errors call the file. */
                name?: string;
                /** @description For runs that have none. */
                score?: number | null;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: {
            content: {
                "application/x-ndjson": string;
                "multipart/form-data": {
                    file?: string[];
                };
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Ingested"];
                };
            };
        };
    };
    list_memories: {
        parameters: {
            query?: {
                cursor?: string | null;
                kind?: ("task" | "personal" | "tool") | null;
                limit?: number;
                /** @description Skip so many first. */
                offset?: number;
                /** @description Keep those that hold each word or "phrase". */
                search?: string;
                status?: "active" | "pending" | "superseded" | "retired" | "all";
                /** @description Its `metadata.type`. */
                type?: string | null;
                user?: string | null;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Memory_"];
                };
            };
        };
    };
    add_memories: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MemoryBatch"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    get_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                memory_id: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Memory"];
                };
            };
        };
    };
    erase_memory: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                memory_id: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    edit_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                memory_id: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["MemoryEdit"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Memory"];
                };
            };
        };
    };
    memory_history: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path: {
                memory_id: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_MemoryVersion_"];
                };
            };
        };
    };
    memory_lines: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                memory_id: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_MemoryLine_"];
                };
            };
        };
    };
    rollback_memory: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                memory_id: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Rollback"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Memory"];
                };
            };
        };
    };
    memory_triggers: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                memory_id: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Triggers"];
                };
            };
        };
    };
    report_outcome: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewOutcome"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Outcome"];
                };
            };
        };
    };
    get_overview: {
        parameters: {
            query?: {
                days?: number;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Overview"];
                };
            };
        };
    };
    relearn: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    retrieve: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RetrievalRequest"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Retrieval"];
                };
            };
        };
    };
    retry_failed: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Retried"];
                };
            };
        };
    };
    list_proposals: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Proposal_"];
                };
            };
        };
    };
    decide_proposals: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["Decisions"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Decided"];
                };
            };
        };
    };
    list_sources: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
                memory_id?: string | null;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Source_"];
                };
            };
        };
    };
    get_source: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                source_id: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Source"];
                };
            };
        };
    };
    erase_source: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                source_id: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    list_stopped_calls: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
                /** @description A warning's `rule_id`. */
                rule?: string | null;
                since?: string | null;
                tool?: string | null;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_StoppedCall_"];
                };
            };
        };
    };
    add_tool_calls: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["ToolCallBatch"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    list_tools: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_ToolSummary_"];
                };
            };
        };
    };
    get_tool: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                tool: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Tool"];
                };
            };
        };
    };
    update_guide: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                tool: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    add_rule: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                tool: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewRule"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    tool_series: {
        parameters: {
            query?: {
                /** @description The latest so many points. */
                limit?: number;
                since?: string | null;
                step?: "hour" | "day";
                until?: string | null;
            };
            header?: never;
            path: {
                tool: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["ToolSeries"];
                };
            };
        };
    };
    recommend: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["RecommendationRequest"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Recommendation"];
                };
            };
        };
    };
    add_trajectories: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["TraceBatch"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    list_users: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
                /** @description Words that the name holds, in any case. */
                search?: string;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_UserSummary_"];
                };
            };
        };
    };
    get_user: {
        parameters: {
            query?: {
                history?: boolean;
            };
            header?: never;
            path: {
                user: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["User"];
                };
            };
        };
    };
    erase_user: {
        parameters: {
            query?: {
                /** @description Wait so many seconds, 300 at most, for the job to finish. */
                wait?: number;
            };
            header?: {
                /** @description Sending the same request with the same key returns the first one's job. */
                "Idempotency-Key"?: string | null;
            };
            path: {
                user: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            202: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Job"];
                };
            };
        };
    };
    list_webhooks: {
        parameters: {
            query?: {
                cursor?: string | null;
                limit?: number;
            };
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Page_Webhook_"];
                };
            };
        };
    };
    create_webhook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["NewWebhook"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            201: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["CreatedWebhook"];
                };
            };
        };
    };
    delete_webhook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody?: never;
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Webhook"];
                };
            };
        };
    };
    edit_webhook: {
        parameters: {
            query?: never;
            header?: never;
            path: {
                name: string;
                workspace: string;
            };
            cookie?: never;
        };
        requestBody: {
            content: {
                "application/json": components["schemas"]["WebhookEdit"];
            };
        };
        responses: {
            /** @description Client Error */
            "4XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Server Error */
            "5XX": {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Problem"];
                };
            };
            /** @description Successful Response */
            200: {
                headers: {
                    [name: string]: unknown;
                };
                content: {
                    "application/json": components["schemas"]["Webhook"];
                };
            };
        };
    };
}
