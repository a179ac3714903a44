<?php
// Run in the site's folder, with the administrator's password as the argument.
const WP_INSTALLING = true;
$_SERVER['HTTP_HOST'] = parse_url(getenv('SITE_ORIGIN'), PHP_URL_HOST);
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';

$admin = wp_install('Office', 'admin', 'admin@example.test', false, '', $argv[1])['user_id'];
// Avatars would be fetched from another site.
update_option('show_avatars', false);

foreach (range(1, 12) as $n) {
    $login = sprintf('user-%02d', $n);
    wp_create_user($login, wp_generate_password(), "$login@example.test");
    wp_insert_post([
        'post_author' => $admin,
        'post_title' => sprintf('Notice %02d', $n),
        'post_content' => "The text of notice $n.",
        'post_status' => $n > 10 ? 'draft' : 'publish',
        'post_date' => sprintf('2024-03-%02d 09:00:00', $n),
    ]);
}
