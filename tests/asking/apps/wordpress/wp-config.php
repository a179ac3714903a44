<?php
define('DB_HOST', 'localhost:' . getenv('SITE_SOCKET'));
const DB_NAME = 'site';
const DB_USER = 'root';
const DB_PASSWORD = '';
$table_prefix = 'wp_';

// The port differs from run to run.
define('WP_SITEURL', getenv('SITE_ORIGIN'));
define('WP_HOME', getenv('SITE_ORIGIN'));

// No update checks, news or mail.
const WP_HTTP_BLOCK_EXTERNAL = true;
const AUTOMATIC_UPDATER_DISABLED = true;
const DISABLE_WP_CRON = true;
function wp_mail() { return true; }

require_once ABSPATH . 'wp-settings.php';
